/* A side: one partner's part in a flow, with its own endpoints, settings and rights. Our own systems are the
 * flow's own side, and a partner that the configuration does not list has the default one. */
#pragma once

#include <stdbool.h>

typedef struct Flow Flow;
typedef struct Side Side;

/* Never NULL. With NULL or OWNER_US it is the flow's own. */
const Side *flow_side(const Flow *flow, const char *partner);

/* The own side, and then each that the configuration lists. NULL past the last. */
const Side *flow_side_at(const Flow *flow, unsigned index);

const Flow *side_flow(const Side *side);

/* NULL for the own side and for the default one. */
const char *side_partner(const Side *side);

/* Of its kind's shape: the flow's, but for those that the side states. */
const void *side_settings(const Side *side);

bool side_has_destination(const Side *side);
bool side_has_takes(const Side *side);

/* True of the own side too. */
bool side_may_change_all(const Side *side);

/* Whether it says what it `sends`, and does not leave that to its kind's default. */
bool side_states_sends(const Side *side);
