#include "format/json_text.h"

#include "format/reading.h"

const ProblemDef BAD_JSON = {"bad-json"}, UNKNOWN_MEMBER = {"unknown-member"};

static Str without_bom(Str bytes)
{
    return str_starts(bytes, UTF8_BOM) ? str_skip(bytes, UTF8_BOM.n) : bytes;
}

bool looks_like_json(Str bytes)
{
    return str_starts(str_trim(without_bom(bytes)), STR("{"));
}

bool looks_like_json_list(Str bytes)
{
    Str text = str_trim(without_bom(bytes)), inside = str_trim(str_skip(text, 1));
    return str_starts(text, STR("[")) && (str_starts(inside, STR("{")) || str_is(inside, "]"));
}

json_t *json_from_text(Str bytes, int64_t max, const char *file, Problems *problems)
{
    Str text = without_bom(bytes);
    json_error_t fault;
    json_t *json = NULL;
    if ((int64_t)text.n > max)
        problem_add(problems, &BAD_JSON, (Place){file},
                    "It is larger than `max_record`. Send it as a sheet.");
    else if (!(json = json_loadb(text.p, text.n, JSON_REJECT_DUPLICATES, &fault)))
        problem_add(problems, &BAD_JSON, (Place){file, MAX(fault.line, 0)}, "The JSON is malformed: %s.",
                    fault.text);
    return json;
}
