#include "flow/trips/rules/sheet.h"

#include "format/records/field/field.h"

static const ProblemDef MISSING_COLUMN = {"missing-column",
                                          "Only a sheet whose rows all delete trips can do without it."};

static const ProblemDef SHORT_ROW = {
    "short-row", "The file may have been cut short: send it again. A blank cell still needs its delimiter."};
static const ProblemDef OTHER_DEPOT = {"other-depot", "Check the sheet, and the setting `depot`.",
                                       .warning = true, .partner_advice = "Check the depot's code."};

static TripRow read_row(const TripRules *rules, const Record *record, unsigned parts, Arena *arena)
{
    TripRow row = row_blank();
    for (size_t c = 0; c < N_COLUMNS; c++) {
        int at = rules->field_of[c];
        if ((trip_columns[c].part & parts) && at >= 0 && record->values[at].n > 0)
            *row_cell(&row, &trip_columns[c]) = arena_copy(arena, record->values[at]).p;
    }
    return row;
}

const char *sheet_row_key(const TripRules *rules, const Record *record, Arena *arena)
{
    TripRow row = read_row(rules, record, PART_KEY, arena);
    return row_key(&row, arena);
}

const char *sheet_row_order(const TripRules *rules, const Record *record, Arena *arena)
{
    TripRow row = read_row(rules, record, PART_KEY | PART_ORDER | PART_DELETED, arena);
    if (!*row.heading.schedule || !*row.heading.trip_id || !*row.order.oms_ref || row_deletes(&row))
        return NULL;
    return trip_key(row.heading.schedule, row.order.oms_ref, arena);
}

bool sheet_check_columns(const TripRules *rules, const Reader *reader, const Record *record, const char *file,
                         Problems *problems)
{
    size_t errors = problems->errors;
    for (size_t c = 0; c < N_COLUMNS && !record->bad; c++) {
        const char *absent =
            trip_columns[c].needed ? reader_absent_column(reader, (size_t)rules->field_of[c]) : NULL;
        if (!absent)
            continue;
        TripRow row = read_row(rules, record, PART_DELETED, problems->arena);
        if (row_deletes(&row))
            break;
        problem_add(problems, &MISSING_COLUMN, (Place){file, .field = absent},
                    "The sheet has no column of this name.");
    }
    return problems->errors == errors;
}

const char *sheet_row_depot(const TripRules *rules, const Record *record, Arena *arena)
{
    return code_folded(str_of(read_row(rules, record, PART_HEADING, arena).heading.owning_depot), arena);
}

void sheet_warn_of_depot(const TripRules *rules, const char *file, const char *depot, Problems *problems)
{
    problem_add(problems, &OTHER_DEPOT, (Place){file, .field = "owning_depot", .value = str_of(depot)},
                "No trip in this sheet belongs to %s.", rules->depot);
}

/* A row without its order's cells would otherwise pass for a trip that has no orders. */
static bool check_length(const TripRules *rules, const Reader *reader, const ChangeCollector *collector,
                         const TripRow *row)
{
    for (size_t c = 0; c < N_COLUMNS && !row_deletes(row); c++) {
        const char *cut =
            trip_columns[c].needed ? reader_cut_column(reader, (size_t)rules->field_of[c]) : NULL;
        if (cut) {
            problem_add(collector->problems, &SHORT_ROW, (Place){collector->file, row->order.line, cut},
                        "The row ends before this column.");
            return false;
        }
    }
    return true;
}

/* The columns that a sheet needs are codes and references, of which every digit counts. */
static bool check_identifiers(const TripRules *rules, const ChangeCollector *collector, const TripRow *row)
{
    FieldContext context = {collector->file, row->order.line, .problems = collector->problems};
    const LayoutField *fields = rules->reading.layout->types[0].fields;
    bool sound = true;
    for (size_t c = 0; c < N_COLUMNS; c++)
        if (trip_columns[c].needed)
            sound &= field_check_identifier(&fields[rules->field_of[c]],
                                            str_of(*row_cell(row, &trip_columns[c])), &context);
    return sound;
}

static TripChange *change_for(const char *key, GHashTable *by_key, TripChanges *changes, Arena *arena)
{
    TripChange *change = key ? g_hash_table_lookup(by_key, key) : NULL;
    if (change)
        return change;
    change = arena_make(arena, TripChange, 1);
    *change = (TripChange){.trip = key, .from_sheet = true};
    list_add(arena, changes, change);
    if (key)
        g_hash_table_insert(by_key, (void *)key, change);
    return change;
}

static const Record *next_record(Reader *reader, const MessageContext *excerpt, Problems *problems)
{
    size_t known = problems->n;
    const Record *record = reader_next(reader, problems);
    excerpt_place_problems(excerpt, problems, known);
    return record;
}

bool sheet_read_changes(const TripRules *rules, Input *input, const MessageContext *excerpt,
                        TripChanges *changes, Problems *problems)
{
    Arena *arena = problems->arena;
    ChangeCollector collector = change_collector_new(rules->time_zone, input->name, problems, arena);
    GHashTable *by_key = arena_table(arena);
    Reading reading = rules->reading;
    excerpt_adjust(excerpt, &reading, arena);
    g_autoptr(Reader) reader = reader_new(&reading, input, 0);
    for (const Record *record; (record = next_record(reader, excerpt, problems));) {
        if (!sheet_check_columns(rules, reader, record, input->name, problems))
            return false;
        TripRow row = read_row(rules, record, ~0U, arena);
        row.order.line = excerpt_file_line(excerpt, record->line);
        TripChange *change = change_for(row_key(&row, arena), by_key, changes, arena);
        change_note_names(change, &row, arena);
        if (!check_identifiers(rules, &collector, &row) || record->bad ||
            !check_length(rules, reader, &collector, &row)) {
            change->refused = true;
            continue;
        }
        change_take_heading(&collector, change, &row);
        if (!row_deletes(&row))
            change_take_order(&collector, change, row.order);
    }
    return !reader_refused(reader);
}
