/* Cases that the flow opens for a trip that it has taken in and cannot pass on. The body of one is the trip
 * as it stands, for a person to edit. */
#pragma once

#include "flow/trips/hub/hub.h"

/* What such a case is about, if not the trip itself. Its key is then one under the trip's. */
#define CASE_OF_LOAD "load"
#define CASE_OF_FILE "file"
#define CASE_OF_COPY "copy for " /* And then the partner. */

Str cases_key(const Trip *trip, const char *about, Arena *arena);

/* Whether the message is such a case, and what it is about starts with `about`. */
bool cases_is_about(const Message *message, const char *about);

/* `key` is the trip's, or one that cases_key has made. */
void cases_open(Work *work, const Trip *trip, Str key, const Problems *problems);
