/* Houses in the store. */
#pragma once

#include "engine/flow.h"
#include "flow/air/hub/copies.h"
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

/* What the job last had to say of a house's FHL. */
typedef struct {
    int64_t stopped;    /* The house's `message` when the job found that it could write none; or 0. */
    int64_t unrouted;   /* The house's `message` when the job found that no side takes it; or 0. */
    bool held;          /* It has a new FHL, which waits for its master. */
    const char *remark; /* Why it stopped; or else what the FHL had to leave out. */
} StoredVerdict;

typedef struct {
    House house;
    const char *owner; /* See engine/flow/rights.h. It is also NULL while only guests have sent any of it. */
    Parts required;    /* By its owner's settings. It is not stored. */
    int64_t message;   /* The one that last changed it; 0 for a house that is not stored. */
    int64_t received;
    int waiting; /* The Parts that were required when it was last found incomplete; 0 if it was complete. */
    const char *file_times; /* For engine/records/revision.h. */
    bool filed_unknown;     /* An operator entered its figures under 0.1.0, which kept none of a file's. */

    int64_t cancelled; /* The rank of the act that cancelled it; or 0. */
    int64_t decided;   /* A replay of an act from before this neither cancels nor restores it. */
    bool amended;      /* A file has changed it since it was cancelled, and no operator has answered that. */
    Str twin;          /* Another master that had its number first, until an operator has answered that. */

    HouseCopies copies;
    StoredVerdict verdict;
    int64_t cleared; /* The rank of the act that last cleared a rejection; or 0. */
} StoredHouse;

typedef LIST_OF(StoredHouse) StoredHouses;

/* One that is not stored yet. */
StoredHouse stored_new(Work *work, const HouseKey *key);

void stored_set_owner(Work *work, StoredHouse *stored, const char *owner);

static inline Parts stored_lacks(const StoredHouse *stored)
{
    return house_lacks(&stored->house, stored->required);
}

/* What its `waiting` should be. */
static inline int stored_waits_for(const StoredHouse *stored)
{
    return !stored->cancelled && stored_lacks(stored) ? stored->required : 0;
}

/* The reply that stands for it; zeroed if there is none. */
static inline const StoredReply *stored_reply(const StoredHouse *stored)
{
    return &copies_replier(&stored->copies)->reply;
}

/* Those of the keys that are stored, in any order. */
StoredHouses stored_by_keys(Work *work, const Strs *keys);

/* In the order of their keys. */
StoredHouses stored_by_master(Work *work, Str master);

/* A page of those, whose `after` is a house's number. With `troubled` it has only those that need attention,
 * and those with these keys. */
StoredHouses stored_page(Work *work, Str master, const Strs *troubled, const Page *page);

/* Those of the house numbers that one of these owners has had on several masters since a time. */
Strs stored_shared_numbers(Work *work, const Strs *numbers, const Strs *owners, int64_t since);

/* The latest few live houses of an owner that have this one's number on other masters. */
StoredHouses stored_namesakes(Work *work, const HouseKey *key, const char *owner, int64_t since);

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

/* The houses that wait as incomplete. */
WaitingHouses stored_waiting(Work *work);

/* The keys of houses that wait, and of which their owners' settings now require other parts than before. */
Strs stored_misjudged(Work *work);

/* Saves the members from `house` to `amended`. */
void stored_save_house(Work *work, const StoredHouse *stored);

static inline bool stored_same_verdict(const StoredVerdict *a, const StoredVerdict *b)
{
    return a->stopped == b->stopped && a->unrouted == b->unrouted && a->held == b->held &&
           g_str_equal(a->remark, b->remark);
}

/* These change a house that is stored. */
void stored_save_waiting(Work *work, const HouseKey *key, int waiting);
void stored_save_copy(Work *work, const HouseKey *key, const HouseCopy *copy);
void stored_save_verdict(Work *work, const HouseKey *key, const StoredVerdict *verdict);
void stored_save_cleared(Work *work, const HouseKey *key, int64_t rank);
void stored_save_twin(Work *work, const HouseKey *key, Str master);

/* What the hub that started last had for `incomplete_after`; 0 if none has started. */
int64_t stored_incomplete_after(Work *work);
void stored_save_incomplete_after(Work *work, int64_t incomplete_after);

/* The owner of the house with this key; NULL if it has none, or is not stored. */
const char *stored_owner(Work *work, Str key);

/* Those of the messages that last changed a house, by which `find` knows it. */
Ints stored_needs(Tx *tx, const Ints *messages);
