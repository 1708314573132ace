/* The route flow: Oracle Retail (RIB) messages in, one message for each warehouse out. docs/route.md is its
 * manual.
 *
 *     envelope.c   reads a document's messages        payload.c   reads the document inside one
 *     router.c     the five rules                     rules.c     the settings, and a rule file
 *     command.c    `route`, through pass.c            hub.c       the same in a hub */
#pragma once

#include "engine/flow.h"

extern const FlowKind route_flow;
extern const Command route_command, rules_show_command;
