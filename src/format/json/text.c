#include "format/json/text.h"

const ProblemDef BAD_JSON = {"bad-json"}, UNKNOWN_MEMBER = {"unknown-member"};

bool looks_like_json(Str bytes)
{
    return str_starts(str_trim(without_bom(bytes)), STR("{"));
}

bool looks_like_json_list(Str bytes)
{
    Str text = str_trim(without_bom(bytes)), inside = str_trim(str_skip(text, 1));
    return str_starts(text, STR("[")) && (str_starts(inside, STR("{")) || str_is(inside, "]"));
}

static bool is_deeper_than(json_t *json, int depth)
{
    bool deeper = depth == 0 && (json_is_array(json) || json_is_object(json));
    for (size_t i = 0; !deeper && i < json_array_size(json); i++)
        deeper = is_deeper_than(json_array_get(json, i), depth - 1);
    for (void *each = json_object_iter(json); !deeper && each; each = json_object_iter_next(json, each))
        deeper = is_deeper_than(json_object_iter_value(each), depth - 1);
    return deeper;
}

json_t *json_parse(Str bytes, json_error_t *fault)
{
    Str text = without_bom(bytes);
    *fault = (json_error_t){0};
    json_t *json = json_loadb(text.p, text.n, JSON_REJECT_DUPLICATES, fault);
    /* Jansson's words for these name a flag of its own, or only a byte. */
    if (!json && json_error_code(fault) == json_error_null_character)
        g_strlcpy(fault->text, "a text holds the invisible character \\u0000", sizeof fault->text);
    else if (!json && json_error_code(fault) == json_error_invalid_utf8)
        g_strlcpy(fault->text, "it must be saved as UTF-8", sizeof fault->text);
    return json;
}

json_t *json_from_text(Str bytes, int64_t max, const char *file, Problems *problems)
{
    enum { MAX_DEPTH = 64 };
    if ((int64_t)without_bom(bytes).n > max) {
        problem_add(problems, &BAD_JSON, (Place){file},
                    "It is larger than `max_record`. Send it as a sheet.");
        problem_word_for_partner(problems, "It is too large for one record. Send it as a sheet.");
        return NULL;
    }
    json_error_t fault;
    json_auto_t *json = json_parse(bytes, &fault);
    Place place = {file, json ? 0 : MAX(fault.line, 0)};
    if (json ? is_deeper_than(json, MAX_DEPTH) : json_error_code(&fault) == json_error_stack_overflow)
        problem_add(problems, &BAD_JSON, place, "The JSON is nested more than 64 deep.");
    else if (json)
        return json_incref(json);
    else if (*fault.text)
        problem_add(problems, &BAD_JSON, place, "The JSON is malformed: %s.", fault.text);
    else /* Jansson has no words for that. */
        problem_add(problems, &BAD_JSON, place, "There is too little memory for the JSON. Split it.");
    return NULL;
}
