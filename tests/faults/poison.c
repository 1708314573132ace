/* A flow kind that does harm on request, and the list of kinds for a program that has it.
 *
 * Each line of a file is a message, and is its own key. It adds a row to a table, is delivered as LINE.txt,
 * and marks its key for the job, which delivers LINE.job. The line "crash-in-PHASE" kills the process in that
 * phase, "fail-in-PHASE" has the store refuse a statement, and "wait-in-PHASE" makes a file "waiting" and
 * stays for as long as a file "wait" exists. A line that names a file "mine-..." removes it and kills the
 * process. */
#include "app/registry.h"
#include "base/clock.h"
#include "flow/air/air.h"
#include "flow/relay/relay.h"

#include <signal.h>
#include <unistd.h>

static bool asks(Str line, const char *harm, const char *phase)
{
    g_autofree char *request = g_strconcat(harm, "-in-", phase, NULL);
    return str_is(line, request);
}

/* `tx` is NULL in a phase that has none. */
static void obey(Str line, const char *phase, Tx *tx)
{
    g_autofree char *path = g_strndup(line.p, line.n);
    if (asks(line, "crash", phase) || (g_str_has_prefix(path, "mine-") && unlink(path) == 0))
        raise(SIGKILL);
    if (asks(line, "fail", phase) && tx)
        db_exec(tx, "INSERT INTO poison_lines VALUES (NULL)");
    if (!asks(line, "wait", phase))
        return;
    g_file_set_contents("waiting", "", 0, NULL);
    while (access("wait", F_OK) == 0)
        g_usleep(10 * MILLISECOND);
}

static void split(const void *settings G_GNUC_UNUSED, const Message *file, Splitter *splitter,
                  Problems *problems G_GNUC_UNUSED)
{
    for (Str rest = file->body; rest.n > 0;) {
        Str line = str_cut(&rest, '\n');
        obey(line, "split", NULL);
        if (!splitter_emit(splitter, (Part){.key = line, .body = line}))
            return;
    }
}

static void prepare(const void *settings G_GNUC_UNUSED, Message *message, Arena *arena G_GNUC_UNUSED)
{
    obey(message->body, "prepare", NULL);
}

static void deliver(Work *work, Str line, const char *ending, Ints causes)
{
    const char *name = arena_printf(work->arena, "%.*s.%s", STR_ARG(line), ending);
    work_send(
        work,
        &(Output){
            .name = name, .keys = {&line, 1}, .causes = causes, .body = line, .media_type = "text/plain"});
}

static void apply(Work *work, Message *const *messages, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        Str line = messages[i]->body;
        db_exec(work->tx, "INSERT INTO poison_lines VALUES (:line)", line);
        deliver(work, line, "txt", (Ints){&messages[i]->id, 1});
        work_mark(work, line, 0);
        obey(line, "apply", work->tx);
    }
}

static void *compute(Work *work, Mark *marks, size_t n)
{
    Strs *lines = arena_make(work->arena, Strs, 1);
    for (size_t i = 0; i < n; i++) {
        obey(marks[i].key, "compute", NULL);
        list_add(work->arena, lines, marks[i].key);
    }
    return lines;
}

static void publish(Work *work, const void *plan)
{
    const Strs *lines = plan;
    for (size_t i = 0; i < lines->n; i++) {
        deliver(work, lines->items[i], "job", (Ints){0});
        obey(lines->items[i], "publish", work->tx);
    }
}

/* It obeys the file's name. */
static void report(Work *work G_GNUC_UNUSED, const Arrival *arrival, GString *text)
{
    obey(str_of(arrival->name), "report", NULL);
    g_string_append(text, arrival->name);
}

static void enrol(Work *work)
{
    db_exec(work->tx, "CREATE TABLE IF NOT EXISTS poison_lines (line TEXT NOT NULL)");
}

static const FlowKind poison_flow = {
    .name = "poison",
    .settings = &(const Shape){1, (const Field[]){{0}}},
    .split = split,
    .prepare = prepare,
    .apply = apply,
    .job = {.compute = compute, .publish = publish},
    .outputs = {.report = report},
    .tables = {.enrol = enrol},
};

const FlowKind *const flow_kinds[] = {&air_flow, &relay_flow, &poison_flow, NULL};
