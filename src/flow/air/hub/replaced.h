/* FHLs that later ones have replaced. A little of each is kept, since the airline may yet reply to it. */
#pragma once

#include "flow/air/hub/stored.h"

typedef struct {
    Str key;
    QueuedFhl fhl; /* Its body ends with the HBS line. */
    int64_t own;   /* As fhl_own_hash gives it. */
    StoredReply reply;
    const char *replier; /* The partner whose reply that is; or NULL. */
} ReplacedFhl;

typedef LIST_OF(ReplacedFhl) ReplacedFhls;

/* Equal for two FHLs that differ only in what they say of the master. */
int64_t fhl_own_hash(Str fhl);

/* Keeps our own copy of the house's last FHL with its reply, as a new one is about to take its place. */
void replaced_add(Work *work, const StoredHouse *stored);

/* Those of the houses with these keys. Each house's come newest first. */
ReplacedFhls replaced_of(Work *work, const Strs *keys);

void replaced_save_reply(Work *work, const ReplacedFhl *replaced);

/* Removes some that were replaced before a time. Returns whether there may be more. */
bool replaced_prune(Work *work, int64_t before);
