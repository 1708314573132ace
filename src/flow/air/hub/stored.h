/* Houses in the store. */
#pragma once

#include "engine/flow.h"
#include "flow/air/rules/house.h"
#include "store/page.h"

/* The keys of a master's houses lie between its number and this: the backquote follows the underscore. */
static inline const char *stored_past_houses(Str master, Arena *arena)
{
    return arena_printf(arena, "%.*s`", STR_ARG(master));
}

/* A master's own key and its houses'. */
static inline KeyRange stored_key_range(Str master, Arena *arena)
{
    return (KeyRange){.from = master, .past = str_of(stored_past_houses(master, arena))};
}

typedef struct {
    Str body; /* Empty until one is queued. */
    const char *name;
    int64_t time;
    bool unsent; /* The flow had no `to`. */
} QueuedFhl;

/* What the job last had to say of a house's FHL. */
typedef struct {
    int64_t stopped;    /* The house's `message` when the job found that it could write none; or 0. */
    bool held;          /* It has a new FHL, which waits for its master. */
    const char *remark; /* Why it stopped; or else what the FHL had to leave out. */
} StoredVerdict;

typedef struct {
    int64_t arrival; /* Its rank; 0 while the airline has not replied. */
    int64_t time;
    bool rejected;
    const char *text;
} StoredReply;

typedef struct {
    House house;
    int64_t message; /* The one that last changed it; 0 for a house that is not stored. */
    int64_t received;
    int waiting; /* The Parts that were required when it was last found incomplete; 0 if it was complete. */
    const char *file_times; /* For engine/records/revision.h. */
    bool
        filed_unknown; /* An operator entered its figures under release 0.1.0, which kept none of a file's. */

    int64_t cancelled; /* The rank of the act that cancelled it; or 0. */
    int64_t decided;   /* A replay of an act from before this neither cancels nor restores it. */
    bool amended;      /* A file has changed it since it was cancelled, and no operator has answered that. */
    Str twin;          /* Another master that had its number first, until an operator has answered that. */

    QueuedFhl fhl;
    bool renew; /* It is to get a new FHL, even one that says the same. */
    StoredVerdict verdict;
    StoredReply reply;
    int64_t cleared; /* The rank of the act that last cleared a rejection; or 0. */

    const Undelivered *undelivered; /* Set by outbox_fill, while its last FHL has not been delivered. */
} StoredHouse;

typedef LIST_OF(StoredHouse) StoredHouses;

/* Those of the keys that are stored, in any order. */
StoredHouses stored_by_keys(Work *work, const Strs *keys);

/* In the order of their keys. */
StoredHouses stored_by_master(Work *work, Str master);

/* A page of those, whose `after` is a house's number. With `troubled` it has only those that need attention,
 * and those with these keys. */
StoredHouses stored_page(Work *work, Str master, const Strs *troubled, const Page *page);

/* Those of the house numbers that several masters have had since a time. */
Strs stored_shared_numbers(Work *work, const Strs *numbers, int64_t since);

/* The latest few live houses that have this one's number on other masters. */
StoredHouses stored_namesakes(Work *work, const HouseKey *key, int64_t since);

/* Those whose `twin` is this house's master. */
StoredHouses stored_twins_of(Work *work, const HouseKey *key);

/* A master's houses as the rules take them. */
typedef struct {
    Houses houses;
    Strs cancelled; /* The others' numbers. */
} LiveHouses;

LiveHouses stored_live(const StoredHouses *stored, Arena *arena);

typedef struct {
    Str key;
    int64_t received, queued;
} WaitingHouse;

typedef LIST_OF(WaitingHouse) WaitingHouses;

/* The houses that wait, less those whose `waiting` is `except`. It reads no others. */
WaitingHouses stored_waiting(Work *work, Parts except);

/* Saves the members from `house` to `amended`. */
void stored_save_house(Work *work, const StoredHouse *stored);

/* These change a house that is stored. */
void stored_save_waiting(Work *work, const HouseKey *key, int waiting);
void stored_save_fhl(Work *work, const HouseKey *key, const QueuedFhl *fhl, const char *remark);
void stored_save_verdict(Work *work, const HouseKey *key, const StoredVerdict *verdict);
void stored_save_reply(Work *work, const HouseKey *key, const StoredReply *reply);
void stored_save_cleared(Work *work, const HouseKey *key, int64_t rank);
void stored_save_twin(Work *work, const HouseKey *key, Str master);
void stored_ask_renewal(Work *work, const HouseKey *key);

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
