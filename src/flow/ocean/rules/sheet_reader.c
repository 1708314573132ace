#include "flow/ocean/rules/sheet_reader.h"

#include "format/records/refusal.h"
#include "format/records/sheet/values.h"
#include "format/table/table.h"

struct SheetReader {
    const Sheet *sheet;
    const Record *last;

    /* For a sheet of bytes. */
    Input *input;
    Reader *reader;

    /* For a converted sheet. */
    size_t n_read, n_errors;
    FieldContext context;
    Record record;
    Str values[MAX_FACT_FIELDS];
};

SheetReader *sheet_reader_new(const Sheet *sheet, const char *file)
{
    SheetReader *self = g_new0(SheetReader, 1);
    self->sheet = sheet;
    if (sheet->converted.n > 0) {
        self->context = reading_field_context(&sheet->reading, arena_new());
        self->context.file = file;
    } else {
        self->input = input_from_memory(file, sheet->bytes);
        self->reader = reader_new(&sheet->reading, self->input, 0);
    }
    return self;
}

void sheet_reader_free(SheetReader *self)
{
    if (self->reader) {
        reader_free(self->reader);
        input_free(self->input);
    } else {
        arena_free(self->context.arena);
    }
    g_free(self);
}

bool sheet_reader_refused(const SheetReader *self)
{
    if (self->reader)
        return reader_refused(self->reader);
    return self->n_errors > (size_t)self->sheet->reading.max_errors;
}

static void get_values(const ConvertedRow *row, Str values[static MAX_FACT_FIELDS])
{
    const char *text = row->text;
    for (size_t i = 0; i < MAX_FACT_FIELDS; i++) {
        values[i] = (Str){text, row->lengths[i]};
        text += row->lengths[i];
    }
}

static const Record *next_converted(SheetReader *self, Problems *problems)
{
    const Reading *reading = &self->sheet->reading;
    if (self->n_read == self->sheet->converted.n || sheet_reader_refused(self))
        return NULL;
    const ConvertedRow *row = self->sheet->converted.items[self->n_read++];
    get_values(row, self->values);

    size_t errors_before = problems->errors;
    arena_reset(self->context.arena);
    self->context.line = row->line;
    self->context.problems = problems;
    sheet_check_values(reading->layout, self->values, &self->context);
    self->n_errors += problems->errors - errors_before;
    if (sheet_reader_refused(self)) {
        refusal_report_many_errors((size_t)reading->max_errors, (Place){self->context.file, row->line},
                                   problems);
        return NULL;
    }
    self->record = (Record){.type = &reading->layout->types[0],
                            .values = self->values,
                            .line = row->line,
                            .bad = problems->errors > errors_before};
    return &self->record;
}

const Record *sheet_reader_next(SheetReader *self, Problems *problems)
{
    self->last = self->reader ? reader_next(self->reader, problems) : next_converted(self, problems);
    return self->last;
}

static void add_as_csv(SheetReader *self, const Str *cells, int64_t line, Excerpt *excerpt)
{
    Table table = {.form = TABLE_CSV, .text = arena_string(self->context.arena)};
    table_add(&table, cells, self->sheet->kind->n_fields);
    excerpt_add(excerpt, str_of_string(table.text), line);
}

void sheet_reader_start_excerpt(SheetReader *self, Excerpt *excerpt)
{
    if (self->reader) {
        excerpt_start(excerpt,
                      (ExcerptForm){.utf8 = reader_raw_is_utf8(self->reader) || self->sheet->lines.form.utf8,
                                    .records = reader_form(self->reader)});
        excerpt_add(excerpt, reader_preamble(self->reader), 1);
        return;
    }
    const RecordType *type = self->record.type;
    Str names[MAX_FACT_FIELDS];
    for (size_t i = 0; i < type->n_fields; i++)
        names[i] = str_of(type->fields[i].name);
    excerpt_start(excerpt, (ExcerptForm){.utf8 = true});
    add_as_csv(self, names, 1, excerpt);
}

void sheet_reader_add_to_excerpt(SheetReader *self, Excerpt *excerpt)
{
    int64_t line = excerpt_file_line(&self->sheet->lines, self->last->line);
    if (self->reader) {
        excerpt_add(excerpt, self->last->raw, line);
        return;
    }
    Str values[MAX_FACT_FIELDS];
    get_values(self->sheet->converted.items[self->n_read - 1], values);
    add_as_csv(self, values, line, excerpt);
}

/* A row replaces the one with its id, so an id that a spreadsheet has changed would lose or double it. */
static bool check_id(const SheetKind *kind, const Record *record, const char *file, Problems *problems)
{
    if (kind->kind != FACT_DELTA && kind->kind != FACT_CALL && kind->kind != FACT_PLAN)
        return true;
    int at = kind->field_of[0];
    return at < 0 || field_check_identifier(&record->type->fields[at], record->values[at],
                                            &(FieldContext){file, record->line, .problems = problems});
}

bool sheet_fact(const Sheet *sheet, const Record *record, Str *values, const char *file, Problems *problems)
{
    const SheetKind *kind = sheet->kind;
    if (record->bad || !check_id(kind, record, file, problems))
        return false;
    for (size_t i = 0; i < kind->n_fields; i++)
        values[i] = kind->field_of[i] >= 0 ? record->values[kind->field_of[i]] : STR("");
    return fact_check(kind->kind, values, (Place){file, record->line}, problems);
}

void sheet_report(const Sheet *sheet, const Problems *found, Problems *problems)
{
    for (size_t i = 0; i < found->n; i++) {
        Problem problem = found->items[i];
        problem.line = excerpt_file_line(&sheet->lines, problem.line);
        if (!g_str_equal(problem.code, "no-records"))
            problem_copy(problems, &problem);
    }
}
