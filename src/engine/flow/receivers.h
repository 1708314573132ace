/* Who gets an output. The flow's own `to` gets all. A partner's gets what its `takes` fits, or with none,
 * what is about its own records. */
#pragma once

#include "engine/flow/output.h"

/* Whether a side's `to` gets an output. Only its name, owner and attributes count, here and below. */
bool side_gets(const Side *side, const Output *output);

typedef LIST_OF(const Side *) Sides;

/* The sides that get it, with the flow's own first. A flow whose outputs are written by each side's settings
 * sends each of these an output of its own. */
Sides work_receivers(const Work *work, const Output *output);

/* Whether any side has `takes`. */
bool work_routes_by_takes(const Work *work);

/* Whether any of the flow's own `to` has `fallback`. */
bool work_has_fallback(const Work *work);

/* Whether the flow routes by `takes`, and this output would go nowhere at all. */
bool work_lacks_receiver(const Work *work, const Output *output);

/* For prepare, in a kind that holds keys: makes the message a case if that is so of an output that it will
 * have. */
bool message_check_receiver(Message *message, const Output *output);

#define CODE_NO_RECEIVER "no-receiver"

/* Adds the error that makes such an output a case. It gives the attributes that no side took. */
void problem_add_no_receiver(Problems *problems, Place place, const Output *output);
