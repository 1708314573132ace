/* The flow's job: it sends each result to `to`, and raises an alert for each lock that has grown old. */
#include "flow/epod/hub/results.h"
#include "flow/epod/hub/stored.h"
#include "ops/json.h"

/* A write transaction must stay short, so marks past this wait for the next. */
enum { BYTES_A_JOB = 2 << 20 };

typedef struct {
    LIST_OF(Output) outputs;
    Strs locks;
    size_t bytes;
} Outbox;

static void add_result(Work *work, Outbox *outbox, int64_t id)
{
    StoredResult result = result_fetch(work, id);
    if (!result.proof)
        return;
    Arena *arena = work->arena;
    const char *name = result_name(&result, arena);
    const char *text = json_indented(result.proof, arena);
    Str job = str_of(json_text_at(result.proof, "job")), json = str_of(arena_printf(arena, "%s\n", text));
    Str pdf = result_pdf(work, &result);
    /* Whoever acts on the JSON finds the PDF there already. */
    list_add(arena, &outbox->outputs, (Output){job, arena_printf(arena, "%s.pdf", name), pdf, id});
    list_add(arena, &outbox->outputs, (Output){job, arena_printf(arena, "%s.json", name), json, id});
    outbox->bytes += pdf.n + json.n;
}

void *epod_compute(Work *work, Mark *marks, size_t n)
{
    Outbox *outbox = arena_make(work->arena, Outbox, 1);
    for (Mark *mark = marks; mark < marks + n; mark++) {
        if (str_starts(mark->key, STR(LOCK_MARK)))
            list_add(work->arena, &outbox->locks, str_skip(mark->key, strlen(LOCK_MARK)));
        else if (!(mark->unfinished = outbox->bytes > BYTES_A_JOB))
            add_result(work, outbox, g_ascii_strtoll(mark->key.p + strlen(RESULT_MARK), NULL, 10));
    }
    return outbox;
}

/* Read here and not in compute, so that a lock that ends meanwhile raises nothing. */
static void raise_old_locks(Work *work, const Strs *ids)
{
    Desk desk = desk_fetch(work, &(Strs){0}, ids);
    for (size_t i = 0; i < desk.jobs.n; i++) {
        const Job *job = desk.jobs.items[i];
        if (job->status == IN_PROGRESS)
            work_raise_alert(
                work, arena_printf(work->arena, LOCK_MARK "%s", plan_key(job->plan)),
                arena_printf(work->arena,
                             "%s has had the job %s of the load %s locked since %s. Ask the driver, or "
                             "release it.",
                             job->holder, plan_key(job->plan), job->load,
                             clock_iso(job->locked, work->arena)));
    }
}

void epod_publish(Work *work, const void *plan)
{
    const Outbox *outbox = plan;
    for (size_t i = 0; i < outbox->outputs.n; i++)
        work_send(work, &outbox->outputs.items[i]);
    if (outbox->locks.n > 0)
        raise_old_locks(work, &outbox->locks);
}
