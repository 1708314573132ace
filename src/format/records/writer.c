#include "format/records/writer.h"

#include "format/records/text/row.h"

const char *const write_form_names[] = {"jsonl", "fixed", "csv", NULL};

static const ProblemDef DOES_NOT_FIT = {"does-not-fit"};

Writer writer_for(const Reading *reading, WriteForm form)
{
    /* Records may be read back by another layout than the partner's, which may have another order. */
    return (Writer){.layout = reading->layout,
                    .form = form,
                    .date_order = form == WRITE_CSV ? DATE_UNSTATED : reading->date_order,
                    .widths = reading->widths,
                    .line_end = form == WRITE_JSONL ? "\n" : "\r\n"};
}

bool writer_start(const Writer *writer, GString *out, GError **error)
{
    const Layout *layout = writer->layout;
    for (size_t t = 0; t < layout->n_types && writer->form == WRITE_FIXED; t++)
        if (layout->types[t].width == 0)
            return fail(error, ERROR_SETUP,
                        "The layout %s has no fixed form. Give each of its fields a `width`.", layout->name);
    if (writer->form != WRITE_CSV || layout->n_common > 0)
        return true;
    for (size_t i = 0; i < layout->types[0].n_fields; i++) {
        g_string_append(out, i > 0 ? "," : "");
        row_append_quoted(out, str_of(layout->types[0].fields[i].name));
    }
    g_string_append(out, writer->line_end);
    return true;
}

/* A value as the layout's own files have it. */
static Str as_written(const Writer *writer, const LayoutField *field, Str value,
                      char buffer[static DATE_TEXT_ROOM])
{
    Date date;
    if (field->kind != KIND_DATE || date_parse(value, DATE_UNSTATED, &date) != DATE_FINE)
        return value;
    Str text = date_format(&date, writer->date_order, buffer);
    if (writer->form == WRITE_CSV || text.n <= field->width)
        return text;
    date.second = 0;
    return date_format(&date, writer->date_order, buffer);
}

static void add_json(const Record *record, GString *out)
{
    for (size_t i = 0; i < record->type->n_fields; i++) {
        g_string_append_c(out, i > 0 ? ',' : '{');
        string_append_json(out, str_of(record->type->fields[i].name));
        g_string_append_c(out, ':');
        string_append_json(out, record->values[i]);
    }
    g_string_append_c(out, '}');
}

static void add_csv(const Writer *writer, const Record *record, GString *out)
{
    char buffer[DATE_TEXT_ROOM];
    for (size_t i = 0; i < record->type->n_fields; i++) {
        if (i > 0)
            g_string_append_c(out, ',');
        row_append_quoted(out, as_written(writer, &record->type->fields[i], record->values[i], buffer));
    }
}

static bool add_fixed(const Writer *writer, const Record *record, GString *out, const char *file,
                      Problems *problems)
{
    char buffer[DATE_TEXT_ROOM];
    bool fits = true;
    for (size_t i = 0; i < record->type->n_fields; i++) {
        const LayoutField *field = &record->type->fields[i];
        Str value = as_written(writer, field, record->values[i], buffer);
        size_t characters = value.n > 0 ? (size_t)g_utf8_strlen(value.p, (gssize)value.n) : 0;
        size_t length = writer->widths == WIDTHS_BYTES ? value.n : characters;
        if (length > field->width) {
            problem_add(problems, &DOES_NOT_FIT, (Place){file, record->line, field->name, value},
                        "It takes %zu %s, and its fixed field has %zu. Shorten it%s.", length,
                        widths_names[writer->widths], field->width,
                        characters <= field->width ? ", or set `widths` to characters" : "");
            problem_word_for_partner(problems, "It takes %zu %s, and its fixed field has %zu. Shorten it.",
                                     length, widths_names[writer->widths], field->width);
            fits = false;
            continue;
        }
        string_append(out, value);
        size_t padding = field->width - length;
        g_string_set_size(out, out->len + padding);
        memset(out->str + out->len - padding, ' ', padding);
    }
    return fits;
}

bool writer_add(const Writer *writer, const Record *record, GString *out, const char *file,
                Problems *problems)
{
    size_t start = out->len;
    if (writer->form == WRITE_JSONL) {
        add_json(record, out);
    } else if (writer->form == WRITE_CSV) {
        add_csv(writer, record, out);
    } else if (!add_fixed(writer, record, out, file, problems)) {
        g_string_truncate(out, start);
        return false;
    }
    g_string_append(out, writer->line_end);
    return true;
}
