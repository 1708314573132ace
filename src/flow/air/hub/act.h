/* What a person does to a house or a master. It travels as a small JSON arrival, and so takes its turn among
 * the files. */
#pragma once

#include "engine/flow.h"
#include "flow/air/house.h"

typedef enum { ACT_ENTER, ACT_CANCEL, ACT_RESTORE, ACT_SEND } ActKind;

/* In the order of ActKind. */
extern const ActType air_acts[];

typedef struct {
    ActKind kind;
    Str master;
    HouseKey key;       /* For all but ACT_SEND. */
    Str pieces, weight; /* For ACT_ENTER. */
} Act;

/* NULL if errors were added. */
const Act *act_read(ActKind kind, const json_t *object, const char *file, Problems *problems);

/* For the audit trail. */
const char *act_deed(const Act *act, Arena *arena);

/* Only cancelling has the house's own key, and so closes the house's cases. */
Str act_message_key(const Act *act, Arena *arena);

/* The GDS that an ACT_ENTER amounts to, as news for house_merge. The house's other goods data stays. */
House act_goods(const Act *act, const House *house, Origin origin, Arena *arena);
