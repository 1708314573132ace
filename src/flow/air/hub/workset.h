/* The houses that a batch of messages names, as the batch changes them. apply.c, apply_act.c and
 * apply_reply.c each apply one kind of message. */
#pragma once

#include "flow/air/hub/hub.h"
#include "flow/air/hub/masters.h"
#include "flow/air/hub/prepare.h"
#include "flow/air/hub/replaced.h"
#include "flow/air/hub/routing.h"
#include "flow/air/hub/twins.h"

typedef struct {
    Routing routing;
    StoredHouses houses;
} RoutedMaster;

typedef struct {
    Work *work;
    const AirSettings *settings; /* The flow's own. */
    KeyIndex *keys;
    StoredHouses houses;   /* By the key's number. */
    ReplacedFhls replaced; /* Of the houses that replies name. */
    Str changed;           /* The master whose change was noted last. */
    RoutedMaster routed;   /* The master that repliers.c read last, while none of its houses has changed. */
    TwinCandidates twin_candidates;
} HouseWorkset;

HouseWorkset house_workset_start(Work *work, Message *const *messages, size_t n);

/* Its `message` is 0 if it is not stored. It lasts until the next call. */
StoredHouse *house_workset_get(HouseWorkset *workset, const HouseKey *key);

/* Saves a house that the message has changed, and has the job look at its master. */
void house_workset_save(HouseWorkset *workset, Message *message, StoredHouse *stored);

/* Has the job look at a master that has changed. */
void house_workset_mark(HouseWorkset *workset, Str master);

/* Gives one of a house's copies its receiver's reply, or with a zeroed one takes that away. The house's alert
 * and its master follow. */
void house_workset_set_reply(HouseWorkset *workset, StoredHouse *stored, HouseCopy *copy, StoredReply reply);

/* Raises or ends the alert that the house has been rejected. */
void air_alert_rejection(Work *work, const StoredHouse *stored);

#define LEFT_ALONE "Left alone, since later data stands"

static inline bool air_is_replay(const Message *message)
{
    return message->origin.rank != message->arrival;
}

/* Each of these sets the message's note, and returns false if it changes nothing. */
bool air_apply_act(HouseWorkset *workset, Message *message, const AirAct *act);
bool air_apply_reply(HouseWorkset *workset, Message *message, const Reply *reply);
