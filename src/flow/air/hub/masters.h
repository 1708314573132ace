/* Masters in the store. Each keeps a count of how its houses stand, so that a list reads few houses. */
#pragma once

#include "flow/air/hub/stored.h"
#include "flow/air/rules/master.h"

typedef enum {
    HOUSE_INCOMPLETE,
    HOUSE_STOPPED, /* It fits no FHL. */
    HOUSE_REJECTED,
    HOUSE_HELD, /* Its FHL waits for its master. */
    HOUSE_SENT,
    HOUSE_ACCEPTED,
    HOUSE_STORED, /* It came as an FHL. */
    HOUSE_CANCELLED,
    HOUSE_WAITING,     /* For the job, or for its destination. No stored count has it. */
    HOUSE_UNDELIVERED, /* Its FHL was refused, discarded, unsent or taken by no side. The stored count has
                          only the last two. */
    N_STANDINGS,
} HouseStanding;

extern const char *const standing_names[];

HouseStanding house_standing(const StoredHouse *stored);

/* What the job last found. */
typedef struct {
    int64_t houses[N_STANDINGS];
    const char *origin, *destination, *flight;
    int64_t pieces;
    const char *weight, *unit;
    const char *routes; /* Those that the houses give, with spaces between, if they differ; or NULL. */
    const char *holdup; /* What its FHLs wait for; or NULL. */
    const char *carrier, *other_carrier; /* See routing.h. Either may be NULL. */
} MasterTally;

/* The airline's FNAs that name no house. */
typedef struct {
    const char *text; /* A line for each different one. NULL while none stands. */
    int64_t arrival;  /* The latest one's rank. */
    int64_t time;
    int64_t cleared; /* The rank of the act that last cleared them; or 0. */
} MasterRejection;

typedef struct {
    Str number;
    int64_t changed; /* 0 if none of its houses has loaded. */
    bool pending;    /* The job has yet to look at a change. */
    MasterTally tally;
    Str chosen_route; /* An operator's, as in FRAJFK; or empty. */
    int64_t chosen;   /* The rank of that act. */
    Str waived;       /* The missing houses that Send now did not wait for, a line each. */
    MasterRejection rejection;
} StoredMaster;

typedef LIST_OF(StoredMaster) StoredMasters;

/* One for each number, in that order. Only `number` is set in one that is not stored. */
StoredMasters masters_fetch(Work *work, const Strs *numbers);
StoredMaster masters_get(Work *work, Str master);

/* What its live houses add up to, with the route that an operator chose. */
Master masters_add_up(const StoredMaster *stored, const Houses *live);

/* Stores the master if it is new, and puts it first in the list. */
void masters_note_change(Work *work, Str master);

/* Has the job look at it once it has been left alone for `quiet`. Its tally is out of date until then. */
void masters_mark(Work *work, Str master, int64_t quiet);

/* These change a master that is stored. */
void masters_save_tally(Work *work, Str master, const MasterTally *tally);
void masters_save_choices(Work *work, const StoredMaster *master);
void masters_save_rejection(Work *work, Str master, const MasterRejection *rejection);

/* Those whose FHLs wait for a missing house. */
Strs masters_short(Work *work);

/* Those of the masters whose FHLs wait for anything, or that the job has yet to look at. */
Strs masters_waiting(Work *work, const Strs *numbers);

/* For a reply, which changes one house's standing and needs no job. */
void masters_move_house(Work *work, Str master, HouseStanding from, HouseStanding to);

typedef struct {
    Str number;
    const char *position; /* For `after`. */
} ListedMaster;

typedef LIST_OF(ListedMaster) ListedMasters;

/* Last changed first, with those whose houses are all in the hospital. With `only_blocked` it gives those
 * that may be. */
ListedMasters masters_latest(Work *work, bool only_blocked, const Page *page);

/* In the order of their numbers. */
ListedMasters masters_starting(Work *work, const char *start, const Page *page);

/* The hospital's first cases of the master and its houses. */
Ints masters_cases(Work *work, Str master);
