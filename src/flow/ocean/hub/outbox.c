#include "flow/ocean/hub/outbox.h"

#include "flow/ocean/rules/baseline.h"
#include "store/page.h"

/* The start of the key of a case that holds a file of this sheet. */
#define UNSENT_KEY "unsent %s: "

typedef struct {
    const char *sheet; /* "otts" or "baseline". */
    Str body;
} NewsFile;

typedef LIST_OF(NewsFile) NewsFiles;

static void add_file(NewsFiles *files, const char *sheet, const char *columns, GString *rows, Arena *arena)
{
    if (rows->len == 0)
        return;
    g_string_prepend(rows, arena_printf(arena, "%s,change\n", columns));
    list_add(arena, files, (NewsFile){.sheet = sheet, .body = str_of_string(rows)});
}

static NewsFiles files_of(const EntryChanges *changes, Arena *arena)
{
    GString *lines = arena_string(arena), *deltas = arena_string(arena);
    for (size_t i = 0; i < changes->n; i++) {
        string_append(lines, changes->items[i].line_news);
        string_append(deltas, changes->items[i].baseline_news);
    }
    NewsFiles files = {0};
    add_file(&files, "otts", LINE_COLUMNS, lines, arena);
    add_file(&files, "baseline", BASELINE_COLUMNS, deltas, arena);
    return files;
}

static Output output_of(const char *name, Str body, int64_t *cause)
{
    static Str key = {"figures", sizeof "figures" - 1};
    return (Output){.name = name, .keys = {&key, 1}, .causes = {cause, 1}, .body = body};
}

/* Cases run in the order of their arrivals, so each hangs on the latest. */
static Str open_case(Work *work, const NewsFile *file, const Output *output)
{
    Header note = {OUTPUT_NOTE, output->name};
    Message message = {
        .arrival = db_number(work->tx, "SELECT MAX(arrival) FROM ocean_facts WHERE flow = :flow", work->flow),
        .key = str_of(arena_printf(work->arena, UNSENT_KEY "%s", file->sheet, output->name)),
        .context = {.form.utf8 = true, .notes = {&note, 1}},
        .body = file->body,
        .problems.arena = work->arena};
    list_add(work->arena, &message.references, str_of(output->name));
    problem_add_no_receiver(&message.problems, (Place){.file = output->name}, output);
    work_open_case(work, &message);
    return message.key;
}

/* Retries the cases that hold a sheet's earlier files, and returns whether it has any. */
static bool retry_unsent(Work *work, const NewsFile *file)
{
    const char *start = arena_printf(work->arena, UNSENT_KEY, file->sheet);
    KeyRange keys = {.from = str_of(start), .past = str_of(text_past(start, work->arena))};
    CaseSummaries cases = work_cases_in(work, keys, INT64_MAX);
    for (size_t i = 0; i < cases.n; i++)
        work_retry_cases(work, cases.items[i].key);
    return cases.n > 0;
}

/* A sheet's changes must be applied in order, so a file queues behind any that no side took at the time. */
static void send_file(Work *work, const NewsFile *file, int64_t message)
{
    const char *name = arena_printf(work->arena, "%s_%s.csv", work_sequence(work), file->sheet);
    Output output = output_of(name, file->body, &message);
    if (work_lacks_receiver(work, &output))
        open_case(work, file, &output);
    else if (work_has_destination(work) && retry_unsent(work, file))
        work_retry_cases(work, open_case(work, file, &output));
    else
        work_send(work, &output);
}

void outbox_retry_file(Work *work, Message *message)
{
    Output output = output_of(context_note(&message->context, OUTPUT_NOTE), message->body, &message->id);
    if (work_lacks_receiver(work, &output)) {
        problem_add_no_receiver(&message->problems, (Place){.file = output.name}, &output);
        message->state = MESSAGE_HOSPITAL;
        return;
    }
    work_send(work, &output);
    message->note = arena_printf(work->arena, "Sent as %s", output.name);
}

static void send_held(Work *work, int64_t message)
{
    Rows rows = db_query(work->tx, "SELECT sheet, body FROM ocean_held_news WHERE flow = :flow ORDER BY id",
                         work->flow);
    for (NewsFile file; rows_next(&rows, &file.sheet, &file.body);)
        send_file(work, &file, message);
    if (rows.n > 0)
        db_exec(work->tx, "DELETE FROM ocean_held_news WHERE flow = :flow", work->flow);
}

void outbox_send(Work *work, const EntryChanges *changes, int64_t message)
{
    NewsFiles files = files_of(changes, work->arena);
    if (files.n > 0)
        send_held(work, message);
    for (size_t i = 0; i < files.n; i++)
        send_file(work, &files.items[i], message);
}

void outbox_hold(Work *work, const EntryChanges *changes)
{
    NewsFiles files = files_of(changes, work->arena);
    for (size_t i = 0; i < files.n; i++)
        db_exec(work->tx, "INSERT INTO ocean_held_news VALUES (:id, :flow, :sheet, :body)",
                PARAM(id, db_next_id(work->tx)), work->flow, PARAM(sheet, files.items[i].sheet),
                PARAM(body, db_blob(files.items[i].body)));
}
