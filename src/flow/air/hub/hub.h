/* The air flow's side of engine/flow.h.
 *
 * 1. A message is one house's records from one arrival, or one reply, or one act of an
 *    operator's, or one record that names no house.
 * 2. A message changes a house as engine/records/revision.h says, so a repeat, a replay or a repair
 *    undoes nothing.
 * 3. Only the job sends. It works out a master's FHLs from what is stored, and queues for each side those
 *    whose bytes differ from the last that it got, so running it once more changes nothing.
 * 4. A mark's key is a master's, to have its FHLs sent, or a house's, to see whether it is still incomplete.
 * 5. An incomplete house notes the parts that were required of it, so a hub that starts with others finds it.
 * 6. A new side, `fhl_version` or `type_b` renews a master's FHLs only once that master has news.
 * 7. A cancelled house counts for nothing and gets no FHL, until an operator restores it.
 * 8. Whatever changes which houses are missing from a master marks it: a load, a refusal, or a discard
 *    that may free it.
 * 9. A house has an owner, by whose settings it is complete. A master has none, and only the job, our own
 *    views and the FHLs tell of it as a whole.
 */
#pragma once

#include "engine/flow.h"
#include "flow/air/rules/rules.h"

typedef enum { HOUSE_REUSE_ALERT, HOUSE_REUSE_ALLOW } HouseReuse;

typedef struct {
    int64_t quiet;
    int64_t incomplete_after;
    HouseReuse house_reuse;
    AirRules rules;
} AirSettings;

static inline const AirRules *air_side_rules(const Side *side)
{
    return &((const AirSettings *)side_settings(side))->rules;
}

/* The kinds of data in a side's `sends`. */
#define SENDS_MANIFESTS "manifests"
#define SENDS_REPLIES "replies"

void air_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems);
void air_prepare(const void *settings, Message *message, Arena *arena);
void air_apply(Work *work, Message *const *messages, size_t n);
void *air_compute(Work *work, Mark *marks, size_t n);
void air_publish(Work *work, const void *data);
void air_enrol(Work *work);
void air_report(Work *work, const Arrival *arrival, GString *text);
const char *air_describe(Work *work, Str key);

extern const struct Route *const air_routes[];

/* A reply has a key of its own, so that it closes no case of its house. */
#define REPLY_KEY_START "reply "

static inline Str air_reply_key(Str subject, Arena *arena)
{
    return str_of(arena_printf(arena, REPLY_KEY_START "%.*s", STR_ARG(subject)));
}

/* An alert's subject is a house's key or a master's number, and one of these. */
#define ALERT_INCOMPLETE "incomplete"
#define ALERT_REJECTED "rejected"
#define ALERT_HELD "held"
#define ALERT_AMENDED "amended"
#define ALERT_REUSED "reused"
#define ALERT_CARRIER "carrier"

static inline const char *air_master_alert(Str master, const char *about, Arena *arena)
{
    return arena_printf(arena, "%.*s %s", STR_ARG(master), about);
}

static inline const char *air_house_alert(const HouseKey *key, const char *about, Arena *arena)
{
    return arena_printf(arena, "%s %s", key->text, about);
}
