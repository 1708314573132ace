/* The houses that a batch of messages names, as the batch changes them. load.c, load_act.c and load_reply.c
 * each apply one kind of message. */
#pragma once

#include "flow/air/hub/hub.h"
#include "flow/air/hub/masters.h"
#include "flow/air/hub/news.h"
#include "flow/air/hub/replaced.h"
#include "flow/air/hub/twins.h"

typedef struct {
    Work *work;
    const AirSettings *settings;
    KeyIndex *keys;
    StoredHouses houses;   /* By the key's number. */
    ReplacedFhls replaced; /* Of the houses that replies name. */
    Str changed;           /* The master whose change was noted last. */
    Newcomers newcomers;
} Loading;

Loading loading_start(Work *work, Message *const *messages, size_t n);

/* Its `message` is 0 if it is not stored. It lasts until the next call. */
StoredHouse *loading_house(Loading *loading, const HouseKey *key);

/* Saves a house that the message has changed, and has the job look at its master. */
void loading_save(Loading *loading, Message *message, StoredHouse *stored);

/* Gives a house the airline's reply, or with a zeroed one takes that away. Its alert and its master follow.
 */
void loading_set_reply(Loading *loading, StoredHouse *stored, StoredReply reply);

#define LEFT_ALONE "Left alone, since later data stands"

static inline bool is_replay(const Message *message)
{
    return message->origin.rank != message->arrival;
}

/* Each of these sets the message's note, and returns false if it changes nothing. */
bool load_act(Loading *loading, Message *message, const Act *act);
bool load_reply(Loading *loading, Message *message, const Reply *reply);
