/* A case's record as JSON, with each problem at the cell, value or line that it is about. */
#include "format/json/values.h"
#include "ops/record.h"

typedef struct {
    int64_t line; /* 0 if it has no place. */
    Str span;     /* `p` is NULL unless it is about a part of that line. */
    const CellRecord *record;
    const Cell *cell;
} Spot;

/* A job's case has records from several files, so several may claim one line. */
static Spot find_in_cells(const CaseRecord *self, const Problem *problem, Arena *arena)
{
    Spot spot = {0};
    int best = 0;
    const Cells *cells = &self->cells;
    for (const CellRecord *record = cells->records.items; record < cells->records.items + cells->records.n;
         record++) {
        if (problem->line > 0 && self->file_lines.items[record->line - 1] != problem->line)
            continue;
        if (problem->line > 0 && !spot.record)
            spot = (Spot){record->line, .record = record};
        for (const Cell *cell = record->cells.items; cell < record->cells.items + record->cells.n; cell++) {
            int fit = cell_fit(cell, problem, arena);
            if (fit > best)
                spot = (Spot){record->line, cell->span, record, cell};
            best = MAX(best, fit);
        }
    }
    return spot;
}

/* The value where it follows its field's name, as in XML and JSON; or else where alone it stands; or else
 * that name. */
static Str find_value(const char *text, const Problem *problem)
{
    const char *name = problem->field, *value = problem->value;
    for (const char *p = name; *p; p++)
        name = *p == '.' || *p == '/' ? p + 1 : name;
    for (const char *at = text; *name && *value && (at = strstr(at, name)); at++) {
        const char *after = at + strlen(name);
        after += strspn(after, "\">:= \t\r\n");
        if (g_str_has_prefix(after, value) && !g_ascii_isalnum(after[strlen(value)]))
            return (Str){after, strlen(value)};
    }
    const char *only = *value ? strstr(text, value) : NULL;
    if (only && !strstr(only + 1, value))
        return (Str){only, strlen(value)};
    return (Str){*name ? strstr(text, name) : NULL, strlen(name)};
}

static Spot find_in_text(const CaseRecord *self, const Problem *problem)
{
    Str text = self->cells.text;
    Spot spot = {.span = find_value(text.p, problem)};
    if (spot.span.p)
        spot.line = count_line_ends(str_head(text, (size_t)(spot.span.p - text.p))) + 1;
    for (size_t i = 0; i < self->file_lines.n && spot.line == 0; i++)
        if (self->file_lines.items[i] == problem->line)
            spot.line = (int64_t)i + 1;
    return spot;
}

/* Counts characters up to each place in a text. That is quick while the places come in order. */
typedef struct {
    const char *at;
    json_int_t characters;
} Ruler;

static void add_span(json_t *object, Ruler *ruler, Str span)
{
    ruler->characters += g_utf8_pointer_to_offset(ruler->at, span.p);
    ruler->at = span.p;
    json_object_set_new(object, "start", json_integer(ruler->characters));
    json_object_set_new(object, "length", json_integer(g_utf8_strlen(span.p, (gssize)span.n)));
}

static json_t *place_problems(const CaseRecord *self, Arena *arena)
{
    json_t *list = problems_to_json(&self->problems);
    Ruler ruler = {self->cells.text.p};
    if (!self->cells.text.p || self->obstacle)
        return list;
    for (size_t i = 0; i < self->problems.n; i++) {
        const Problem *problem = &self->problems.items[i];
        Spot spot =
            self->cells.records.n > 0 ? find_in_cells(self, problem, arena) : find_in_text(self, problem);
        json_t *place = json_pack("{sI}", "line", (json_int_t)spot.line);
        if (spot.span.p)
            add_span(place, &ruler, spot.span);
        if (spot.record)
            json_object_set_new(place, "record", json_integer(spot.record - self->cells.records.items));
        if (spot.record && spot.cell)
            json_object_set_new(place, "cell", json_integer(spot.cell - spot.record->cells.items));
        json_object_set_new(json_array_get(list, i), "at", place);
    }
    return list;
}

static json_t *cell_to_json(const Cell *cell, Ruler *ruler)
{
    json_t *json = json_pack("{ss ss%}", "name", cell->name, "value", cell->value.p, cell->value.n);
    add_span(json, ruler, cell->span);
    const LayoutField *field = cell->field;
    if (field)
        json_object_update_new(
            json, json_pack("{sb sI so}", "required", field->required && field->fallback.n == 0, "width",
                            (json_int_t)field->width, "values", json_texts(field->values)));
    return json;
}

json_t *record_to_json(const CaseRecord *self, Arena *arena)
{
    Str text = self->cells.text;
    Ruler ruler = {text.p};
    json_t *records = json_array();
    for (size_t r = 0; r < self->cells.records.n; r++) {
        const CellRecord *record = &self->cells.records.items[r];
        json_t *cells = json_array();
        for (size_t c = 0; c < record->cells.n; c++)
            json_array_append_new(cells, cell_to_json(&record->cells.items[c], &ruler));
        json_array_append_new(records, json_pack("{sI ss so}", "line", (json_int_t)record->line, "type",
                                                 record->type, "cells", cells));
    }
    return json_pack("{sI sI ss ss? so so so}", "version", (json_int_t)self->version, "size",
                     (json_int_t)self->size, "encoding", self->encoding, "obstacle", self->obstacle, "text",
                     text.p ? json_stringn(text.p, text.n) : json_null(), "records", records, "problems",
                     place_problems(self, arena));
}
