#include "flow/ocean/rules/load.h"

#include "flow/ocean/rules/sheet_reader.h"
#include "format/records/refusal.h"
#include "format/records/slices.h"

typedef struct {
    const Sheet *sheet;
    const char *file;
    Arena *arena;
    FactBatch *batch;
} BatchFiller;

static void *begin_batch(void *user)
{
    const BatchFiller *model = user;
    BatchFiller *self = arena_make(model->arena, BatchFiller, 1);
    *self = *model;
    self->batch = fact_batch_new(model->arena);
    fact_batch_begin(self->batch, (FactSource){model->file});
    return self;
}

static void take_record(void *state, Reader *reader G_GNUC_UNUSED, const Record *record, Problems *problems)
{
    const BatchFiller *self = state;
    const Sheet *sheet = self->sheet;
    Str values[MAX_FACT_FIELDS];
    if (sheet_fact(sheet, record, values, self->file, problems))
        fact_batch_add(self->batch, sheet->kind->kind, values, sheet->kind->n_fields, record->line);
}

static void read_converted(const Sheet *sheet, const char *file, Ledger *ledger, Problems *problems)
{
    BatchFiller *filler = begin_batch(&(BatchFiller){.sheet = sheet, .file = file, .arena = problems->arena});
    g_autoptr(SheetReader) reader = sheet_reader_new(sheet, file);
    for (const Record *record; (record = sheet_reader_next(reader, problems));)
        take_record(filler, NULL, record, problems);
    if (!sheet_reader_refused(reader))
        list_add(problems->arena, ledger, filler->batch);
}

static void read_sheet(const Sheet *sheet, const char *file, Ledger *ledger, Problems *problems)
{
    Arena *arena = problems->arena;
    Problems found = {.arena = arena};
    SliceReader handler = {begin_batch, take_record, &(BatchFiller){sheet, file, arena}};
    g_autoptr(Input) input = input_from_memory(file, sheet->bytes);
    Sliced read = slices_read(&sheet->reading, input, &handler, &found);
    sheet_report(sheet, &found, problems);
    for (size_t i = 0; i < read.slices.n && !read.refused; i++) {
        FactBatch *batch = ((const BatchFiller *)read.slices.items[i].state)->batch;
        batch->source->shift = read.slices.items[i].shift;
        list_add(arena, ledger, batch);
    }
}

/* `file` lies in memory. */
static void read_file(const OceanRules *rules, const Input *file, const FactKind *expected, Ledger *ledger,
                      Problems *problems)
{
    const char *name = arena_strdup(problems->arena, file->name);
    Intake intake = intake_open(rules, &(Message){.file = name, .body = file->window}, expected, problems);
    for (size_t i = 0; i < intake.sheets.n; i++) {
        const Sheet *sheet = &intake.sheets.items[i];
        if (sheet->converted.n > 0)
            read_converted(sheet, name, ledger, problems);
        else
            read_sheet(sheet, name, ledger, problems);
    }
    for (size_t i = 0; i < intake.flawed.n; i++)
        sheet_report(&(Sheet){0}, &intake.flawed.items[i].problems, problems);
}

bool ledger_load(const OceanRules *rules, const char *path, const FactKind *expected, Ledger *ledger,
                 Problems *problems, GError **error)
{
    g_autoptr(Input) input = input_open(path, rules->reading.max_file, error);
    if (!input)
        return false;
    g_autoptr(GMappedFile) mapped =
        input->size > 0 && !input->error ? g_mapped_file_new_from_fd(input->fd, FALSE, NULL) : NULL;
    Str bytes = mapped ? (Str){g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped)}
                       : input_peek(input, SIZE_MAX);
    if (input->error) {
        refusal_report(input->error, (Place){path}, problems);
        return true;
    }
    g_autoptr(Input) whole = input_from_memory(path, bytes);
    g_autoptr(Unpacker) unpacker = unpacker_new(intake_unpacking(rules, expected), whole);
    for (Input *file; (file = unpacker_next(unpacker, problems));)
        read_file(rules, file, expected, ledger, problems);
    return true;
}
