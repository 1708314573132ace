/* The document inside a message. It is not written anew: a warehouse gets the same text, with other
 * warehouses' lines cut out, so whatever the rules do not know of survives exactly. */
#pragma once

#include "base/problem.h"
#include "flow/route/rules/rules.h"

typedef struct {
    size_t start, end; /* With the white space before it. */
    Str location, location_type, label;
    const Facility *goes_to; /* Set by the router; NULL for a line that is dropped. */
} PayloadLine;

typedef struct {
    Str name, value;
} PayloadFact;

typedef struct {
    const PayloadRule *rule;    /* NULL if the rule file lacks its root. */
    LIST_OF(PayloadFact) facts; /* The root's fields that the rule file names. */
    LIST_OF(PayloadLine) lines;

    Str text;
    Str opening; /* What stands in for the text up to `rest_at`: the root's tag, naming its schema. */
    size_t rest_at;
} Payload;

typedef struct PayloadReader PayloadReader;

PayloadReader *payload_reader_new(const RouteRules *rules, Arena *arena);

/* Adds one problem, at `place`, if the payload cannot be routed. It then has the facts that came before the
 * fault. It points into `text` and the arena of `problems`. */
Payload payload_read(PayloadReader *reader, Str text, Place place, Problems *problems);

/* Appends the payload with only the lines that go to `facility`, escaped. */
void payload_append(GString *out, const Payload *payload, const Facility *facility);
