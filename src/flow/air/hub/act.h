/* What a person does to a house or a master. It travels as a small JSON arrival, and so takes its turn among
 * the files. */
#pragma once

#include "engine/flow.h"
#include "flow/air/house.h"

enum { MAX_ACT = 1024 }; /* In bytes. */

typedef enum { ACT_ENTER, ACT_CANCEL, ACT_RESTORE, ACT_SEND } ActKind;

/* The values of `action`. */
extern const char *const act_names[];

typedef struct {
    ActKind kind;
    Str master;
    HouseKey key;       /* For all but ACT_SEND. */
    Str pieces, weight; /* For ACT_ENTER. */
} Act;

/* The context of an act's message, as engine/excerpt.h reads it. */
#define ACT_CONTEXT STR("utf8 act ")

/* Whether the bytes are a JSON object with an `action`. */
bool is_act(Str bytes);

/* Reads such bytes. NULL if errors were added. */
const Act *act_read(Str bytes, const char *file, Problems *problems);

/* Only cancelling has the house's own key, and so closes the house's cases. */
Str act_message_key(const Act *act, Arena *arena);

/* The GDS that an ACT_ENTER amounts to, as news for house_merge. The house's other goods data stays. */
House act_goods(const Act *act, const House *house, Origin origin, Arena *arena);
