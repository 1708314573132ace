/* Hospital cases for data that loaded but fits no FHL. A case's body is the stored records, written out as a
 * quote-comma manifest, so that a person repairs it like any other. */
#pragma once

#include "engine/flow.h"
#include "flow/air/rules/rules.h"

/* With all of the house's records. */
const Message *case_for_house(const AirRules *rules, const House *house, const Problems *problems,
                              Arena *arena);

/* With the record of each of the master's houses that holds the fault: the MAN for a route, or else the GDS.
 */
const Message *case_for_master(const AirRules *rules, const House *houses, size_t n, const Problems *problems,
                               Arena *arena);
