#include "flow/ocean/hub/outbox.h"

#include "flow/ocean/rules/baseline.h"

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

static void send_file(Work *work, const NewsFile *file, int64_t message)
{
    const char *name = arena_printf(work->arena, "%s_%s.csv", work_sequence(work), file->sheet);
    work_send(
        work,
        &(Output){.name = name, .keys = {&STR("figures"), 1}, .causes = {&message, 1}, .body = file->body});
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
