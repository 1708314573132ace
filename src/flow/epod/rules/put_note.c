/* The note that says what came of a plan. A partner's has only its own jobs, and no driver but the one it
 * named. */
#include "flow/epod/rules/put_private.h"

const char *put_list_in_words(const Put *put, const Strs *items)
{
    enum { MOST_NAMED = 5 };
    Arena *arena = put->set->arena;
    const char *named = arena_join(arena, &(Strs){items->items, MIN(items->n, MOST_NAMED)}, ", ");
    return items->n > MOST_NAMED ? arena_printf(arena, "%s and %zu more", named, items->n - MOST_NAMED)
                                 : named;
}

static int count_jobs(const Put *put)
{
    Jobs jobs = workset_jobs_of(put->set, put->load);
    int n = 0;
    for (size_t i = 0; i < jobs.n; i++)
        n += put_may_tell_of_job(put, jobs.items[i]);
    return n;
}

static const char *driver_in_words(const Put *put)
{
    const char *driver = put->load->plan->values[LOAD_DRIVER];
    if (!*driver)
        return "and no driver";
    if (put->message->origin.partner && !names_equal(driver, put->said->values[LOAD_DRIVER]))
        return "and keeps its driver";
    return arena_printf(put->set->arena, "for %s", driver);
}

static const char *load_in_words(const Put *put)
{
    Arena *arena = put->set->arena;
    int n = count_jobs(put);
    if (!put->changed)
        return "Nothing in the load changed";
    if (put->load->withdrawn && n == 0)
        return "The load was deleted";
    if (put->load->withdrawn)
        return arena_printf(
            arena, "The load was deleted, but for %d job%s that had been started or had ended", n, plural(n));
    return arena_printf(arena, "The load has %d job%s, %s", n, plural(n), driver_in_words(put));
}

static const char *claim_in_words(const Put *put, const PlanClaim *claim)
{
    if (!*claim->job)
        return "the new driver (a job is in progress)";
    const Job *job = workset_job(put->set, claim->job, claim->attempt);
    return arena_printf(put->set->arena, "%s (%s)",
                        job && put_may_tell_of_job(put, job) ? claim->job : "a job",
                        claim->kind == CLAIM_LOCKED ? "in progress" : "ended");
}

/* A partner is not shown these cases, so its note says what they are about. */
static void add_cases(const Put *put, GString *note)
{
    Strs cases = {0};
    for (size_t i = 0; i < put->set->claims.n; i++) {
        const PlanClaim *claim = put->set->claims.items[i];
        if (claim->state == CLAIM_MADE && claim->kind != CLAIM_RIVAL)
            list_add(put->set->arena, &cases, str_of(claim_in_words(put, claim)));
    }
    if (cases.n == 0)
        return;
    if (put->message->origin.partner)
        g_string_append_printf(note, ". Not applied, and left with the office: %s",
                               put_list_in_words(put, &cases));
    else
        g_string_append_printf(note, ". %zu change%s in the hospital", cases.n,
                               cases.n == 1 ? " is" : "s are");
}

void put_write_note(const Put *put)
{
    Arena *arena = put->set->arena;
    GString *note = g_string_append(arena_string(arena), load_in_words(put));
    if (put->taken.n > 0)
        g_string_append_printf(note, ". It took %s", put_list_in_words(put, &put->taken));
    if (put->left_out.n > 0)
        g_string_append_printf(note, ". It did not get %s", put_list_in_words(put, &put->left_out));
    add_cases(put, note);
    put->message->note = note->str;
    revision_note_left_alone(put->message, &put->left_alone, arena);
}
