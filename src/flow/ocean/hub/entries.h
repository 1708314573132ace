/* A reconciliation as the store keeps it: entries, whose heads and bodies are rows with tabs. */
#pragma once

#include "flow/ocean/hub/hub.h"
#include "flow/ocean/rules/tables.h"

/* The store has these numbers, in the column `shelf`, and the order of the cells below. Times are seconds. */
typedef enum {
    ENTRY_OTT,      /* By id. Its head has its lines, and its body its legs. */
    ENTRY_BASELINE, /* By origin call, or by the id of a delta that came as input. Its body has baseline rows.
                     */
    ENTRY_EXCEPTIONS, /* By code, vessel, site and day. Its head has those, and its body their moves. */
    ENTRY_CALLS,      /* By vessel. Its body has the calls. */
    ENTRY_PIN,        /* By its fact's key. Its head has the pin. */
    N_ENTRY_KINDS,
} OceanEntryKind;

/* A row has cells for owners only if it names a partner. */

// clang-format off
/* After those of otts.csv. */
enum { HEAD_SEALED = N_LINE_FIELDS, HEAD_MISMATCHED, HEAD_OWNER, N_HEAD_CELLS };

/* A leg. From LEG_ENDS on come those of END_, for the origin and then for the destination. Then, for
 * each, the local date of a move that has no time; and then, for each, its owner. */
enum { END_TIME, END_SITE, END_VOYAGE, END_FILE, END_LINE, END_CALL, END_RULE, END_RUNNER_UP, END_HOURS_LATE,
       N_END_CELLS };
enum { LEG_CONTAINER, LEG_DELTA, LEG_OPERATOR, LEG_TYPE, LEG_ENDS, LEG_DATES = LEG_ENDS + 2 * N_END_CELLS,
       LEG_OWNERS = LEG_DATES + 2, N_LEG_CELLS = LEG_OWNERS + 2 };

/* A group of exceptions. Its body has their legs. */
enum { GROUP_CODE, GROUP_END, GROUP_VESSEL, GROUP_SITE, GROUP_MESSAGE, N_GROUP_CELLS };

enum { STAY_ID, STAY_SITE, STAY_ARRIVAL, STAY_DEPARTURE, STAY_ACTUAL_ARRIVAL, STAY_ACTUAL_DEPARTURE,
       STAY_ARRIVAL_VOYAGE, STAY_DEPARTURE_VOYAGE, STAY_OMITTED, STAY_OWNER, N_STAY_CELLS };

/* After those of a pins sheet. */
enum { PINNED_STATE = PIN_CALL + 1, PINNED_LEG_TIME, PINNED_FILE, PINNED_LINE, N_PINNED_CELLS };
// clang-format on

/* Of an OTT: the first of these that holds for any of its lines; or one of the last two. */
typedef enum { UNPLANNED, NO_CALL, OVER, SHORT, AS_PLANNED, NOTHING_LOADED, SHORT_AND_OVER } OttStanding;

typedef struct {
    OceanEntryKind kind;
    const char *key;
    int64_t digest;
    const char *vessel;
    const char *visit; /* Of an OTT: the id of its origin visit's first call; or empty. */
    int64_t time;      /* An OTT's local load date, or a group's day in UTC: as that date's start in UTC. */
    int64_t size;      /* How many legs or rows it has. */
    int standing;      /* An OTT's Standing, or a group's MoveFault. */
    Str head, body;
} OceanEntry;

/* An entry that is new, differs or has gone. Either side may be NULL. */
typedef struct {
    const OceanEntry *before, *after;
    Str baseline_news, line_news; /* CSV rows for `to`. */
    const char *history;          /* For an OTT; or NULL. */
} EntryChange;

typedef LIST_OF(EntryChange) EntryChanges;

/* In the order of their kinds and keys. They point into nothing but `arena`. */
EntryChanges entries_compare(Work *work, const Reconciliation *result, Arena *arena);

/* Fills in their news and history. */
void entry_changes_describe(EntryChanges *changes, const Reconciliation *result, Arena *arena);

void entry_change_save(Work *work, const EntryChange *change);

/* Keeps in *next the end of the first stay that will make an OTT with nothing loaded short. */
void otts_note_departures(const Reconciliation *result, int64_t *next);

/* For entries_compare: makes the pins' entries, each of which lasts for its call. */
void pin_entries_make(const Reconciliation *result, void (*take)(void *user, const OceanEntry *entry),
                      void *user);

/* For entries_compare: makes one vessel's entries, each of which lasts for its call. */
void entries_make(const Reconciliation *result, const Vessel *vessel,
                  void (*take)(void *user, const OceanEntry *entry), void *user);
