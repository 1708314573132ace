/* The job: reconciles all the facts, and writes what has changed, a short transaction at a time. */
#include "base/clock.h"
#include "flow/ocean/baseline.h"
#include "flow/ocean/hub/cases.h"
#include "flow/ocean/hub/seal.h"
#include "flow/ocean/hub/shelves.h"

enum { ENTRIES_A_STEP = 1000, BYTES_A_STEP = 2 << 20 };

struct Run {
    Arena *arena;
    int64_t id, version, as_of, next_move;
    Changes changes;
    Sealing sealing;
    Cases cases;
};

typedef struct {
    const Run *run;
    size_t from, to;
} Step;

void run_forget(void *unfinished)
{
    Run *run = g_steal_pointer((Run **)unfinished);
    if (run)
        arena_free(run->arena);
}

static Run *run_new(Work *work, const Progress *progress)
{
    const OceanRules *rules = &((const OceanSettings *)work->settings)->rules;
    Arena *arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    Run *run = arena_make(arena, Run, 1);
    *run = (Run){arena, (int64_t)g_random_int() + 1, progress->version, rules_as_of(rules, work->now)};
    Ledger ledger = stored_ledger(work, scratch);
    Reconciliation result = reconcile(rules, &ledger, run->as_of, progress->seal, scratch);
    run->next_move = result.legs.next_move;
    otts_note_departures(&result, &run->next_move);
    run->changes = shelves_compare(work, &result, arena);
    changes_tell(&run->changes, &result, arena);
    run->sealing = sealing_plan(work, progress, &result, arena);
    run->cases = cases_plan(work, progress, &result, arena);
    return run;
}

static size_t end_of_step(const Changes *changes, size_t from)
{
    size_t to = from;
    for (size_t bytes = 0; to < changes->n && to - from < ENTRIES_A_STEP && bytes < BYTES_A_STEP; to++) {
        const Change *change = &changes->items[to];
        bytes += (change->after ? change->after->body.n : 0) + change->baseline_news.n;
    }
    return to;
}

void *ocean_compute(Work *work, Mark *marks, size_t n)
{
    Run **unfinished = ((const OceanSettings *)work->settings)->unfinished;
    Progress progress = progress_fetch(work);
    if (!*unfinished || (*unfinished)->id != progress.run || (*unfinished)->version != progress.version) {
        run_forget(unfinished);
        *unfinished = run_new(work, &progress);
        progress.written = 0;
    }
    const Run *run = *unfinished;
    Step *step = arena_make(work->arena, Step, 1);
    *step = (Step){run, (size_t)progress.written, end_of_step(&run->changes, (size_t)progress.written)};
    for (size_t i = 0; i < n; i++)
        marks[i].unfinished = step->to < run->changes.n;
    if (step->to == run->changes.n)
        arena_own(work->arena, ((Run *)g_steal_pointer(unfinished))->arena, (GDestroyNotify)arena_free);
    return step;
}

static void send_news(Work *work, const Step *step, bool of_lines, int64_t message)
{
    GString *text = g_string_assign(arena_string(work->arena),
                                    of_lines ? LINE_COLUMNS ",change\n" : BASELINE_COLUMNS ",change\n");
    size_t empty = text->len;
    for (size_t i = step->from; i < step->to; i++)
        string_append(text, of_lines ? step->run->changes.items[i].line_news
                                     : step->run->changes.items[i].baseline_news);
    if (text->len > empty)
        work_send(work, &(Output){STR("figures"),
                                  arena_printf(work->arena, "%s_%s.csv", work_sequence(work),
                                               of_lines ? "otts" : "baseline"),
                                  str_of_string(text), message});
}

/* Moves come due, vessels leave and legs grow old, with no new fact to say so. */
static void watch_time(Work *work, const Run *run)
{
    enum { LEAST_WAIT = 60 };
    int64_t wait = run->next_move ? CLAMP(run->next_move - run->as_of, LEAST_WAIT, DAY_SECONDS) : DAY_SECONDS;
    work_remind(work, PASSING_TIME, wait * SECOND);
}

void ocean_publish(Work *work, const void *data)
{
    const Step *step = data;
    const Run *run = step->run;
    Progress progress = progress_fetch(work);
    for (size_t i = step->from; i < step->to; i++)
        change_save(work, &run->changes.items[i]);
    send_news(work, step, true, progress.message);
    send_news(work, step, false, progress.message);

    bool finished = step->to == run->changes.n;
    progress.run = finished ? 0 : run->id;
    progress.written = finished ? 0 : (int64_t)step->to;
    if (finished) {
        sealing_save(work, &progress, &run->sealing);
        cases_save(work, &run->cases);
        progress.reviewed = progress.version;
        progress.as_of = run->as_of;
        watch_time(work, run);
    }
    progress_save(work, &progress);
}
