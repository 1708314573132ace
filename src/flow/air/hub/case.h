/* Hospital cases for data that loaded, but fits no FHL or has no receiver. A case's body is the stored
 * records, written out as a quote-comma manifest, so that a person repairs it like any other.
 *
 * A house's case is in its owner's layout, and a master's in the flow's own. Other layouts may have read some
 * of the records. So the case notes the fields whose stored values its own layout would refuse or change, and
 * an edit is not held to that layout in those. */
#pragma once

#include "flow/air/hub/stored.h"

/* With all of the house's records. */
const Message *case_for_house(Work *work, const StoredHouse *stored, const Problems *problems);

/* With each house's record that holds the fault: the MAN for a route, or else the GDS. */
const Message *case_for_master(Work *work, const Houses *houses, const Problems *problems);

static inline bool case_is_of_stored_records(const Message *message)
{
    return message->context.form.own_types;
}

/* Changes a side's rules into those that read an edit of such a case. */
void case_adjust_rules(const MessageContext *context, AirRules *rules, Arena *arena);

/* A house as an edit gives it, and with the stored fields for which the case's layout had no place. */
House case_restore_unshown(const Message *message, const House *edited, const House *stored, Arena *arena);
