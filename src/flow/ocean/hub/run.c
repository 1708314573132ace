/* The job: reconciles all the facts, and writes what has changed, a short transaction at a time. */
#include "base/clock.h"
#include "flow/ocean/hub/cases.h"
#include "flow/ocean/hub/entries.h"
#include "flow/ocean/hub/outbox.h"
#include "flow/ocean/hub/seal.h"

enum { ENTRIES_A_STEP = 1000, BYTES_A_STEP = 2 << 20 };

typedef struct {
    Arena *arena;
    int64_t id, version, as_of, next_move;
    bool is_upgrade; /* It has the last run's facts and time, so all that differs is the upgrade's doing. */
    EntryChanges changes;
    Sealing sealing;
    OceanCases cases;
} OceanRun;

typedef struct {
    const OceanRun *run;
    size_t from, to;
} Step;

static void run_forget(void *unfinished)
{
    OceanRun *run = g_steal_pointer((OceanRun **)unfinished);
    if (run)
        arena_free(run->arena);
}

void *ocean_open_state(const void *settings G_GNUC_UNUSED, Arena *arena)
{
    return arena_own(arena, arena_make(arena, OceanRun *, 1), run_forget);
}

static OceanRun *run_new(Work *work, const OceanProgress *progress)
{
    const OceanRules *rules = &((const OceanSettings *)work->settings)->rules;
    Arena *arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    OceanRun *run = arena_make(arena, OceanRun, 1);
    bool is_upgrade = progress->upgraded && progress->reviewed == progress->version;
    *run = (OceanRun){.arena = arena,
                      .id = (int64_t)g_random_int() + 1,
                      .version = progress->version,
                      .as_of = is_upgrade ? progress->as_of : rules_as_of(rules, work->now),
                      .is_upgrade = is_upgrade};
    Ledger ledger = fact_store_ledger(work, scratch);
    Reconciliation result = reconcile(rules, &ledger, run->as_of, progress->seal, scratch);
    run->next_move = result.legs.next_move;
    otts_note_departures(&result, &run->next_move);
    run->changes = entries_compare(work, &result, arena);
    entry_changes_describe(&run->changes, &result, arena);
    run->sealing = sealing_plan(work, progress, &result, arena);
    run->cases = cases_plan(work, progress, &result, arena);
    return run;
}

static size_t end_of_step(const EntryChanges *changes, size_t from)
{
    size_t to = from;
    for (size_t bytes = 0; to < changes->n && to - from < ENTRIES_A_STEP && bytes < BYTES_A_STEP; to++) {
        const EntryChange *change = &changes->items[to];
        bytes += (change->after ? change->after->body.n : 0) + change->baseline_news.n;
    }
    return to;
}

void *ocean_compute(Work *work, Mark *marks, size_t n)
{
    OceanRun **unfinished = work_lock_state(work);
    OceanProgress progress = progress_fetch(work);
    if (!*unfinished || (*unfinished)->id != progress.run || (*unfinished)->version != progress.version) {
        run_forget(unfinished);
        *unfinished = run_new(work, &progress);
        progress.written = 0;
    }
    const OceanRun *run = *unfinished;
    Step *step = arena_make(work->arena, Step, 1);
    *step = (Step){run, (size_t)progress.written, end_of_step(&run->changes, (size_t)progress.written)};

    /* An upgrade's run is followed by one for the present time. */
    for (size_t i = 0; i < n; i++)
        marks[i].unfinished = step->to < run->changes.n || run->is_upgrade;
    if (step->to == run->changes.n)
        arena_own(work->arena, ((OceanRun *)g_steal_pointer(unfinished))->arena, (GDestroyNotify)arena_free);
    work_unlock_state(work);
    return step;
}

/* Moves come due, vessels leave and legs grow old, with no new fact to say so. */
static void watch_time(Work *work, const OceanRun *run)
{
    enum { LEAST_WAIT = 60 };
    int64_t wait = run->next_move ? CLAMP(run->next_move - run->as_of, LEAST_WAIT, DAY_SECONDS) : DAY_SECONDS;
    work_remind(work, PASSING_TIME, wait * SECOND);
}

void ocean_publish(Work *work, const void *data)
{
    const Step *step = data;
    const OceanRun *run = step->run;
    OceanProgress progress = progress_fetch(work);
    EntryChanges changes = {0};
    for (size_t i = step->from; i < step->to; i++) {
        entry_change_save(work, &run->changes.items[i]);
        list_add(work->arena, &changes, run->changes.items[i]);
    }
    if (run->is_upgrade)
        outbox_hold(work, &changes);
    else
        outbox_send(work, &changes, progress.message);

    bool finished = step->to == run->changes.n;
    progress.run = finished ? 0 : run->id;
    progress.written = finished ? 0 : (int64_t)step->to;
    if (finished) {
        sealing_save(work, &progress, &run->sealing);
        cases_save(work, &run->cases);
        progress.reviewed = progress.version;
        progress.as_of = run->as_of;
        progress.upgraded = 0;
        watch_time(work, run);
    }
    progress_save(work, &progress);
}
