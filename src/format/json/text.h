/* A file or a body that holds one JSON value. */
#pragma once

#include "base/problem.h"

/* An object; and a list of those. */
bool looks_like_json(Str bytes);
bool looks_like_json_list(Str bytes);

/* NULL, with a `fault` that a sender can read, if it is malformed. A byte order mark is passed over. */
json_t *json_parse(Str bytes, json_error_t *fault);

/* NULL, after adding a problem, if it is malformed, is nested past 64 or has more than `max` bytes. */
json_t *json_from_text(Str bytes, int64_t max, const char *file, Problems *problems);

extern const ProblemDef BAD_JSON, UNKNOWN_MEMBER;
