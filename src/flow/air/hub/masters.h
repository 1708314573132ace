/* Masters in the store. Each keeps a count of how its houses stand, so that a list reads no house. */
#pragma once

#include "flow/air/hub/stored.h"
#include "ops/page.h"

typedef enum {
    HOUSE_INCOMPLETE,
    HOUSE_STOPPED, /* It fits no FHL. */
    HOUSE_REJECTED,
    HOUSE_SENT,
    HOUSE_ACCEPTED,
    HOUSE_STORED, /* It came as an FHL. */
    HOUSE_CANCELLED,
    HOUSE_WAITING, /* For the job, which leaves no house so. */
    N_STANDINGS,
} Standing;

extern const char *const standing_names[];

Standing house_standing(const StoredHouse *stored, Parts required);

typedef struct {
    int64_t houses[N_STANDINGS];
    const char *origin, *destination, *flight;
    int64_t pieces;
    const char *weight, *unit;
} MasterTally;

/* Puts the master first in the list. Its tally is out of date until the next masters_save_tally. */
void masters_note_change(Work *work, Str master);

void masters_save_tally(Work *work, Str master, const MasterTally *tally);

/* For a reply, which changes one house's standing and needs no job. */
void masters_move_house(Work *work, Str master, Standing from, Standing to);

typedef struct {
    int64_t changed; /* 0 if none of its houses has loaded. */
    bool pending;    /* The job has yet to look at a change. */
    MasterTally tally;
    int64_t refused;     /* Houses in the hospital. */
    int64_t undelivered; /* FHLs that have been queued, and have yet to leave. */
} StoredMaster;

StoredMaster masters_get(Work *work, Str master);

typedef struct {
    Str number;
    const char *position; /* For `after`. */
} ListedMaster;

typedef LIST_OF(ListedMaster) ListedMasters;

/* Last changed first, with those whose houses are all in the hospital. */
ListedMasters masters_latest(Work *work, bool only_blocked, const Page *page);

/* In the order of their numbers. */
ListedMasters masters_starting(Work *work, const char *start, const Page *page);

/* The hospital's first cases of the master and its houses. */
Ints masters_cases(Work *work, Str master);
