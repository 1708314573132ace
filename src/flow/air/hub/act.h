/* What an operator does to a house or a master. It travels as a small JSON arrival, and so takes its turn
 * among the files. */
#pragma once

#include "engine/flow.h"
#include "flow/air/rules/rules.h"

typedef enum { ACT_ENTER, ACT_CANCEL, ACT_RESTORE, ACT_KEEP, ACT_CLEAR, ACT_SEND, ACT_ROUTE } AirActKind;

/* In the order of ActKind. */
extern const ActType air_acts[];

typedef struct {
    AirActKind kind;
    Str master;
    bool on_house; /* ACT_CLEAR may be on either. */
    HouseKey key;
    Str pieces, weight, unit; /* For ACT_ENTER. The unit may be empty. */
    Airports route;           /* For ACT_ROUTE. */
} AirAct;

/* NULL if errors were added. */
const AirAct *air_act_read(const Flow *flow, AirActKind kind, const json_t *object, const char *file,
                           Problems *problems);

/* For the audit trail. */
const char *air_act_deed(const AirAct *act, Arena *arena);

/* Only cancelling has the house's own key, and so closes the house's cases. */
Str air_act_message_key(const AirAct *act, Arena *arena);
