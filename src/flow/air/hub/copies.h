/* A house's copies: the last FHL that each side got of it, with that side's reply.
 *
 * 1. The first copy is our own. It is written even where the flow has no `to`.
 * 2. A partner has a copy only once it has got an FHL of the house or replied to one. So a house has a few,
 *    however many sides its flow has.
 * 3. The house is sent once the copies that count have been delivered.
 * 4. Each receiver answers for itself: its rejection stands whatever another replies. */
#pragma once

#include "engine/flow.h"
#include "flow/air/rules/rules.h"

typedef struct {
    Str body;   /* Empty until one is queued. */
    Str header; /* The Type B header that went before it; or empty. */
    const char *name;
    int64_t time;
    bool unsent; /* It went to no `to` of its side. */
} QueuedFhl;

/* A file's name starts with an id, which was taken as the FHL was queued. */
static inline int64_t queued_fhl_id(const QueuedFhl *fhl)
{
    return g_ascii_strtoll(fhl->name, NULL, 10);
}

typedef struct {
    int64_t arrival; /* Its rank; 0 while the airline has not replied. */
    int64_t time;
    bool rejected;
    const char *text;
} StoredReply;

/* The store has these as numbers. */
typedef enum {
    COPY_COUNTS,
    COPY_FALLBACK, /* Our own, of an FHL that no side takes. It counts at the endpoints with `fallback`. */
    COPY_EXTRA,    /* An archive's, or an agent's of its own house. */
    COPY_FORMER,   /* Its side no longer gets the house, so its reply has no bearing either. */
} CopyRole;

typedef struct {
    const char *partner; /* NULL for our own, which also has the replies whose sender is not known. */
    CopyRole role;
    QueuedFhl fhl;
    bool renew; /* It is to get a new FHL, even one that says the same. */
    StoredReply reply;
    const Undelivered *undelivered; /* Set by outbox_fill, while its FHL has not been delivered. */
} HouseCopy;

typedef LIST_OF(HouseCopy) HouseCopies;

static inline HouseCopy *copies_own(const HouseCopies *copies)
{
    return &copies->items[0];
}

/* Starts a house's with our own. */
HouseCopies copies_new(HouseCopy own, Arena *arena);

HouseCopies copies_clone(const HouseCopies *copies, Arena *arena);

/* With NULL it is our own. NULL if the partner has none. */
HouseCopy *copies_find(const HouseCopies *copies, const char *partner);

/* Adds it, or replaces the one that its side has. Returns where it now is. */
HouseCopy *copies_put(HouseCopies *copies, const HouseCopy *copy, Arena *arena);

static inline bool copy_counts(const HouseCopy *copy)
{
    return copy->role == COPY_COUNTS || copy->role == COPY_FALLBACK;
}

/* Whether it has an FHL in another version, or under another header, than its side's settings now ask for. */
bool copy_has_other_form(const HouseCopy *copy, const AirRules *rules);

/* For sentences: "The airline", or "Partner lufthansa". */
const char *copy_receiver_name(const HouseCopy *copy, Arena *arena);

/* Whether an FHL has been queued for any receiver that counts. */
bool copies_have_receiver(const HouseCopies *copies);

/* The one whose delivery stands for the house's: of those that count, the one that is worst off. */
const HouseCopy *copies_foremost(const HouseCopies *copies);

/* The one whose reply stands for the house's: a rejection, or else the latest. Our own if none has one. */
const HouseCopy *copies_replier(const HouseCopies *copies);

/* NULL unless just one partner's counts. */
HouseCopy *copies_sole_taker(const HouseCopies *copies);
