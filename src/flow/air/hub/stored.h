/* Houses in the store. All of the flow's SQL is behind this header and masters.h. */
#pragma once

#include "engine/flow.h"
#include "flow/air/house.h"
#include "ops/page.h"

extern const char *const air_migrations[];

/* Of a master. Spelled as in its index, which a query must repeat to use it. */
#define IS_BLOCKED "incomplete + stopped + rejected > 0"

/* The keys of a master's houses lie between its number and this: the backquote follows the underscore. */
static inline const char *past_houses(Str master, Arena *arena)
{
    return arena_printf(arena, "%.*s`", STR_ARG(master));
}

typedef struct {
    Str body; /* Empty until one is queued. */
    const char *name;
    int64_t time;
} QueuedFhl;

/* What the job last had to say of a house's FHL. */
typedef struct {
    int64_t stopped;    /* The house's `message` when the job found that it could write none; or 0. */
    const char *remark; /* Why not; or else what the FHL had to leave out. */
} Verdict;

typedef struct {
    int64_t arrival; /* 0 while the airline has not replied. */
    int64_t time;
    bool rejected;
    const char *text;
} StoredReply;

typedef struct {
    House house;
    int64_t message; /* The one that last loaded it; 0 for a house that is not stored. */
    int64_t received;
    int waiting; /* The Parts that were required when it was last found incomplete; 0 if it was complete. */
    int64_t cancelled; /* The arrival that cancelled it; or 0. */
    QueuedFhl fhl;
    Verdict verdict;
    StoredReply reply;
} StoredHouse;

typedef LIST_OF(StoredHouse) StoredHouses;

/* Those of the keys that are stored, in any order. */
StoredHouses stored_by_keys(Work *work, const Strs *keys);

/* In the order of their keys. */
StoredHouses stored_by_master(Work *work, Str master);

/* A page of those, whose `after` is a house's number. */
StoredHouses stored_page(Work *work, Str master, bool only_blocked, const Page *page);

typedef struct {
    Str key;
    int64_t received, queued;
} WaitingHouse;

typedef LIST_OF(WaitingHouse) WaitingHouses;

/* The houses that wait, less those whose `waiting` is `except`. It reads no others. */
WaitingHouses stored_waiting(Work *work, Parts except);

/* Saves the house, its message, its time, and whether it waits or is cancelled. */
void stored_save_house(Work *work, const StoredHouse *stored);

/* These four change a house that is stored. */
void stored_save_waiting(Work *work, const HouseKey *key, int waiting);
void stored_save_fhl(Work *work, const HouseKey *key, const QueuedFhl *fhl, const char *remark);
void stored_save_verdict(Work *work, const HouseKey *key, const Verdict *verdict);
void stored_save_reply(Work *work, const HouseKey *key, const StoredReply *reply);

/* What the hub that started last was set to. Zeroed if none has. */
typedef struct {
    int64_t incomplete_after;
    int fhl_version;
    int64_t version_since;
} StoredSettings;

StoredSettings stored_settings(Work *work);
void stored_save_settings(Work *work, const StoredSettings *settings);

/* Those of the messages that last changed a house, by which `find` knows it. */
Ints stored_needs(Tx *tx, const Ints *messages);
