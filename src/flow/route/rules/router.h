/* The rules that decide what becomes of a message, numbered as in docs/route.md. They are pure: the command
 * and the hub both call them. */
#pragma once

#include "flow/route/rules/message.h"
#include "flow/route/rules/payload.h"

/* A warehouse that gets a copy. */
typedef struct {
    Str id; /* As the message spells it. */
    const Facility *facility;
} RouterShare;

typedef struct {
    Str key; /* Messages with one key keep their order. Empty if the message has nothing to tell it by. */
    Strs references;

    /* Errors refuse the message. Warnings are dropped lines; and for a filtered message, the last says why.
     */
    Problems problems;
    size_t n_dropped;
    LIST_OF(RouterShare) shares; /* None, with no error, means that it is filtered. */

    const RibMessage *message;
    Payload payload;
} RouterVerdict;

/* `place` is where the message came from. The verdict points into the message and the arena. */
RouterVerdict router_decide(const RouteRules *rules, PayloadReader *reader, const RibMessage *message,
                            Place place, Arena *arena);

/* Rule 5: appends a warehouse's copy. */
void router_append_share(GString *out, const RouterVerdict *verdict, const RouterShare *share);
