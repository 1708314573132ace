#include "flow/ocean/hub/sheet_cases.h"

#include "flow/ocean/rules/intake.h"

#include <inttypes.h>

Message sheet_case_new(int64_t arrival, const char *partner, Arena *arena)
{
    Message message = {.arrival = arrival,
                       .origin.partner = partner ? arena_strdup(arena, partner) : NULL,
                       .context = UTF8_CONTEXT,
                       .problems.arena = arena};
    intake_note_own_sheet(&message.context);
    return message;
}

Table sheet_case_header(const OceanRules *rules, FactKind kind, Arena *arena)
{
    const RecordType *type = &rules->sheets[kind].reading.layout->types[0];
    Table table = {.form = TABLE_CSV, .text = arena_string(arena)};
    Str names[MAX_FACT_FIELDS];
    for (size_t i = 0; i < type->n_fields; i++)
        names[i] = str_of(type->fields[i].name);
    table_add(&table, names, type->n_fields);
    return table;
}

/* What the row would change, in its sender's own words. */
static const char *subject_of(const RefusedRow *row, Arena *arena)
{
    const Str *values = row->values;
    switch (row->kind) {
    case FACT_MOVE:
        return arena_printf(arena, "The move of %.*s at %.*s", STR_ARG(values[MOVE_CONTAINER]),
                            STR_ARG(values[MOVE_SITE]));
    case FACT_PLAN:
        return arena_printf(arena, "OTT %.*s", STR_ARG(values[PLAN_ID]));
    case FACT_RETRACTION:
        return arena_printf(arena, "Event %.*s", STR_ARG(values[RETRACTION_EVENT]));
    case FACT_REPORT:
        return arena_printf(
            arena, "Report %.*s",
            STR_ARG(values[values[REPORT_REFERENCE].n > 0 ? REPORT_REFERENCE : REPORT_NUMBER]));
    default: {
        const char *title = fact_title(row->kind, values, arena);
        return arena_printf(arena, "%c%s", g_ascii_toupper(*title), title + 1);
    }
    }
}

void refused_row_report(const RefusedRow *row, Message *message)
{
    Arena *arena = message->problems.arena;
    message_refuse_not_yours(message, (Place){.file = arena_strdup(arena, row->file), .line = row->line},
                             subject_of(row, arena), row->owner);
}

Message refused_row_case(const RefusedRow *row, const OceanRules *rules, Arena *arena)
{
    enum { FIRST_ROW = 2 };
    Message message = sheet_case_new(row->arrival, row->sender, arena);
    const char *title = fact_title(row->kind, row->values, arena);
    if (row->kind == FACT_MOVE)
        title = arena_printf(arena, "%s at %.*s", title, STR_ARG(row->values[MOVE_TIME]));
    message.key = str_of(
        arena_printf(arena, "%s, line %" PRId64 " of arrival %" PRId64, title, row->line, row->arrival));
    list_add(arena, &message.context.shifts, (LineShift){.line = FIRST_ROW, .shift = row->line - FIRST_ROW});

    Table table = sheet_case_header(rules, row->kind, arena);
    table_add(&table, row->values, rules->sheets[row->kind].n_fields);
    message.body = str_of_string(table.text);
    list_add(arena, &message.references, arena_copy(arena, fact_reference(row->kind, row->values)));
    refused_row_report(row, &message);
    return message;
}
