/* Reads a line that is a JSON object. Its members go by the names of the fields, so no map of columns
 * applies. */
#include "format/json/lines.h"
#include "format/json/text.h"
#include "format/records/reader/private.h"

static void read_member(Reader *reader, const LayoutField *field, const json_t *member, size_t i)
{
    Arena *arena = reader->context.arena;
    Str *value = &reader->values[i];
    reader->left_out[i] = !member;
    if (json_is_string(member)) {
        *value = str_trim(arena_copy(arena, str_of(json_string_value(member))));
    } else if (json_is_integer(member)) {
        *value = str_of(arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(member)));
    } else if (json_is_real(member)) {
        *value = str_of(arena_printf(arena, "%.15G", json_real_value(member)));
    } else if (member && !json_is_null(member)) {
        problem_add(reader->context.problems, &BAD_JSON, place_of(reader, field->name, STR("")),
                    "It must be a text or a number.");
        return;
    }
    if (value->n == 0 || field_clean(field, value, &reader->context))
        read_value(reader, field, value, i < reader->layout->n_common);
}

/* A member that is left out is blank, so one that is misspelt would lose its value unseen. */
static void check_members(Reader *reader, const RecordType *type, json_t *object)
{
    for (void *each = json_object_iter(object); each; each = json_object_iter_next(object, each)) {
        const char *name = json_object_iter_key(each);
        if (record_type_find_field(type, name) >= 0)
            continue;
        problem_add(reader->context.problems, &UNKNOWN_MEMBER, place_of(reader, NULL, str_of(name)),
                    "The record has no such field. Name its members as `convert --to jsonl` does.");
        problem_word_for_partner(reader->context.problems,
                                 "The record has no such field. Correct its name, or leave it out.");
    }
}

void reader_read_json(Reader *reader)
{
    const Layout *layout = reader->layout;
    json_error_t fault;
    json_auto_t *object = json_parse(reader->record.raw, &fault);
    const RecordType *type = reader->record.type = json_lines_type_of(layout, object);
    clear_values(reader, 0);
    memset(reader->left_out, 0, reader->n_values * sizeof *reader->left_out);
    if (!json_is_object(object)) {
        problem_add(reader->context.problems, &BAD_JSON, place_of(reader, NULL, STR("")),
                    "The line is not one JSON object%s%s.", object ? "" : ": ", fault.text);
        return;
    }

    if (!type)
        reader_report_unknown_type(
            reader, str_of(json_string_value(json_object_get(object, layout->common[0].name))));
    else if (layout->n_common > 0)
        reader->values[0] = str_of(type->name);
    const LayoutField *fields = type ? type->fields : layout->common;
    for (size_t i = MIN(1, layout->n_common); i < (type ? type->n_fields : layout->n_common); i++)
        read_member(reader, &fields[i], json_object_get(object, fields[i].name), i);
    if (!type)
        return;
    check_members(reader, type, object);
    if (type->any_of.n > 0)
        reader_check_any_of(reader, type);
}
