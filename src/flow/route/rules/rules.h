/* A flow's settings, and its rule file, which holds all that is particular to one family of messages. */
#pragma once

#include "base/shape.h"

/* A root that a payload may have. */
typedef struct {
    const char *root, *schema;
    const char *line; /* NULL if every warehouse gets the payload whole. */
    const char *location, *location_type, *label;
    enum { LINELESS_FILTER, LINELESS_ALL } without_lines;
} PayloadRule;

typedef struct {
    Strs types;
    enum { OTHER_TYPES_FILTER, OTHER_TYPES_ERROR } other_types;
    const char *warehouse_type, *topic;
    Strs line_types, key, references;
    const Node *payloads;

    LIST_OF(PayloadRule) roots;
} RuleFile;

typedef struct {
    Str code;
    size_t topic; /* Its place in `topics`. */
} Facility;

typedef struct {
    const Node *rules, *facilities;
    const char *topic, *schema_url;
    Strs line_types;
    int64_t max_file, max_unzipped, max_message;

    const RuleFile *file;
    LIST_OF(Facility) known; /* In the order of their codes. */
    Strs topics;
} RouteRules;

extern const Shape route_rules_shape;

/* NULL if `facilities` lacks it. */
const Facility *rules_facility(const RouteRules *rules, Str code);

/* Values are compared without case. */
bool rules_value_is_among(Str value, const Strs *values);
