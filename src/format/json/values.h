/* Reports are JSON, which the API gives as it is and the commands put into words. */
#pragma once

#include "base/clock.h"

#include <jansson.h>

/* ISO 8601, or null for 0. */
static inline json_t *json_time(int64_t time, Arena *arena)
{
    return time ? json_string(clock_iso(time, arena)) : json_null();
}

static inline json_t *json_texts(Strs texts)
{
    json_t *list = json_array();
    for (size_t i = 0; i < texts.n; i++)
        json_array_append_new(list, json_stringn(texts.items[i].p, texts.items[i].n));
    return list;
}

/* For a body that people may read and edit. 15 digits give a decimal back as it was written. */
static inline const char *json_indented(const json_t *json, Arena *arena)
{
    return arena_own(arena, json_dumps(json, JSON_INDENT(2) | JSON_REAL_PRECISION(15)), free);
}

/* A member's text; NULL if it has none. */
static inline const char *json_text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static inline int64_t json_number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

/* A value as a sheet's cell would have it; NULL for what a cell could not hold. */
static inline const char *json_as_cell(const json_t *value, Arena *arena)
{
    if (json_is_integer(value))
        return arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    if (json_is_boolean(value))
        return json_is_true(value) ? "Y" : "N";
    return !value || json_is_null(value) ? "" : json_string_value(value);
}

/* json_array_foreach, with its variables declared. */
#define EACH_IN(item, array)                                                                                 \
    for (size_t item##_index = 0; item##_index < json_array_size(array); item##_index++)                     \
        for (json_t * (item) = json_array_get(array, item##_index); item; (item) = NULL)
