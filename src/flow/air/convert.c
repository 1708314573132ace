/* `convert` takes any layout. It lives here because it also takes FHL. */
#include "flow/air/air.h"

#include "base/progress.h"
#include "flow/air/rules/imp_file.h"
#include "flow/air/rules/manifest.h"
#include "format/archive/unpack.h"

#include <stdio.h>

typedef struct {
    WriteForm to;
} Flags;

typedef struct {
    Writer writer;
    GString *out;
    Arena *scratch;
    Problems problems;
    bool refused;
} Conversion;

/* Prints what has gathered, so that memory does not grow with the file. */
static void flush(Conversion *conversion)
{
    fwrite(conversion->out->str, 1, conversion->out->len, stdout);
    g_string_truncate(conversion->out, 0);
    problems_print(&conversion->problems, stderr);
    conversion->refused |= conversion->problems.errors > 0;
    arena_reset(conversion->scratch);
    conversion->problems = (Problems){.arena = conversion->scratch};
}

static void convert_records(Conversion *conversion, const Reading *reading, Input *input)
{
    enum { BATCH = 64 * 1024 };
    Progress progress = progress_start(input->name, input->size);
    g_autoptr(Reader) reader = reader_new(reading, input, 0);
    for (const Record *record; (record = reader_next(reader, &conversion->problems));) {
        if (!record->bad)
            writer_add(&conversion->writer, record, conversion->out, input->name, &conversion->problems);
        if (conversion->out->len >= BATCH || conversion->problems.n > 0) {
            flush(conversion);
            progress_show(&progress, input->offset);
        }
    }
    progress_end(&progress);
}

static void convert_imp(Conversion *conversion, const Reading *reading, Input *input, Arena *arena)
{
    static const ProblemDef REPLY = {"no-records", "`crossdock air check` shows what it says."};
    Problems *problems = &conversion->problems;
    ImpFile imp = imp_file_open(reading, input, arena, problems);
    for (ImpItem item; imp_file_next(&imp, &item, conversion->scratch, problems); flush(conversion)) {
        const House *house = &item.found.house;
        if (item.is_reply)
            problem_add(problems, &REPLY, (Place){input->name, item.reply.text.number},
                        "This is an airline's reply, which has no records.");
        for (size_t i = 0; !item.is_reply && !item.found.bad && i < house->records.n; i++)
            manifest_write(&conversion->writer, house, &house->records.items[i], conversion->out, problems);
    }
}

/* Only the first file gets a header. */
static bool convert_file(Conversion *conversion, const Call *call, Reading reading, Input *input,
                         GError **error)
{
    /* An FHL gives the records of the built-in layout, whatever the partner's manifests look like. */
    bool is_imp = imp_file_kind(input) != IMP_NONE;
    if (is_imp && reading.given.layout)
        reading.layout = NULL;
    if (!reading_default_layout(&reading, "air", call->arena, error))
        return false;

    WriteForm form = ((const Flags *)call->flags)->to;
    bool is_first = !conversion->writer.layout;
    conversion->writer = writer_for(&reading, form);
    /* ISO 8601 reads back the same under any `date_order`. */
    conversion->writer.date_order = DATE_UNSTATED;
    if (is_first && !writer_start(&conversion->writer, conversion->out, error))
        return false;
    if (is_imp)
        convert_imp(conversion, &reading, input, call->arena);
    else
        convert_records(conversion, &reading, input);
    return true;
}

static ExitStatus run_convert(const Call *call, GError **error)
{
    Reading reading = *(const Reading *)call->settings;
    g_autoptr(Input) input = input_open(call->operands[0], reading.max_file, error);
    if (!input || !reading_default_layout(&reading, "air", call->arena, error))
        return EXIT_WRONG;

    g_autoptr(Arena) scratch = arena_new();
    Conversion conversion = {.out = arena_string(call->arena), .scratch = scratch, .problems.arena = scratch};
    g_autoptr(Unpacker) unpacker = unpacker_new(unpacking_by(&reading), input);
    for (Input *file; (file = unpacker_next(unpacker, &conversion.problems));)
        if (!convert_file(&conversion, call, reading, file, error))
            return EXIT_WRONG;
    flush(&conversion);
    return conversion.refused ? EXIT_REFUSED : EXIT_FINE;
}

const Command convert_command = {
    .name = "convert",
    .operands = "FILE",
    .summary = "Print a file's good records in another form",
    .details =
        "The file is read by a layout, `air` unless another is named. FHL messages become air records.\n"
        "Problems go to standard error.",
    .example = "crossdock convert examples/air/manifest.dat --layout air --to jsonl",
    .flags = SHAPE(Flags, FIELD(Flags, to, FIELD_CHOICE, .choices = write_form_names, .required = true,
                                .help = "The form to print")),
    .settings = &reading_shape,
    .run = run_convert,
};
