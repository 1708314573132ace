/* Applies messages, and of those the ones that bring houses' records. */
#include "engine/flow.h"
#include "flow/air/hub/loading.h"
#include "flow/air/hub/refusals.h"
#include "flow/air/hub/revise.h"
#include "flow/air/hub/upgrade.h"

static const ProblemDef CANCELLED = {"house-cancelled", "Ask the operator to restore it if it is to fly.",
                                     .warning = true};

static RevisedHouse revise(Loading *loading, const Message *message, const House *news)
{
    Arena *arena = loading->work->arena;
    House house = upgrade_assume_repeat(loading_house(loading, &news->key), news, message, arena);
    return house_revise(&house, news, message, arena);
}

/* Whether the message would change a house by a file that is too old for that. If so it is now a case. */
static bool refuse_older(Loading *loading, Message *message, const Houses *houses)
{
    Arena *arena = loading->work->arena;
    for (const House *news = houses->items; news < houses->items + houses->n; news++) {
        const char *file_times = loading_house(loading, &news->key)->file_times;
        /* Few files are old, so that is asked first, of a copy. */
        Message trial = {.origin = message->origin, .file = message->file, .problems.arena = arena};
        if (message_is_edit(message) || !revision_refuse_older(file_times, &trial, "") ||
            !revise(loading, message, news).changed)
            continue;
        if (revision_refuse_older(file_times, message,
                                  arena_printf(arena, "house %s", key_house(&news->key).p)))
            return true;
    }
    return false;
}

static bool has_other_version(const StoredHouse *stored, FhlVersion version)
{
    Str fhl = stored->fhl.body;
    return fhl.n > 0 && !str_starts(fhl, version == FHL_VERSION_5 ? STR("FHL/5") : STR("FHL/4"));
}

/* A message that changes nothing sends nothing, unless `fhl_version` has changed. But it may have closed the
 * case of a house that fits no FHL, which the job must then open again. */
static void save_unchanged(Loading *loading, Message *message, StoredHouse *stored)
{
    if (stored->verdict.stopped || has_other_version(stored, loading->settings->rules.fhl_version))
        loading_save(loading, message, stored);
    else
        stored_save_house(loading->work, stored);
}

static void save_changed(Loading *loading, Message *message, StoredHouse *stored)
{
    Work *work = loading->work;
    const HouseKey *key = &stored->house.key;
    if (!message_is_edit(message))
        stored->file_times = revision_file_times(stored->file_times, message, work->arena);
    if (!stored->message)
        list_add(work->arena, &loading->newcomers, (Newcomer){.house = stored->house, .message = message});
    /* What came before the cancellation is no news to whoever cancelled it. */
    if (stored->cancelled && stored->cancelled < message->origin.rank) {
        stored->amended = true;
        work_raise_alert(work, house_alert(key, ALERT_AMENDED, work->arena),
                         arena_printf(work->arena,
                                      "House %s of master %.*s is cancelled, but %s has new data for it. "
                                      "Restore it if it is to fly",
                                      key_house(key).p, STR_ARG(key_master(key)), message->file));
    }
    loading_save(loading, message, stored);

    /* The job ends a reply as it sends the next FHL, and this house gets none. */
    if (stored->reply.arrival && house_is_from_fhl(&stored->house))
        loading_set_reply(loading, stored, (StoredReply){0});
}

static const char *load_note(const StoredHouse *stored, const RevisedHouse *revised, Parts lacking,
                             Arena *arena)
{
    if (!revised->changed)
        return stored->cancelled ? "Nothing new; the house stays cancelled" : "Nothing new";
    if (stored->cancelled)
        return "Kept, but the house stays cancelled";
    if (house_is_from_fhl(&stored->house))
        return "Loaded from an FHL, which is not sent on";
    return lacking ? arena_printf(arena, "Loaded; lacks %s", parts_describe(lacking, arena))
                   : "Loaded; complete";
}

static void load_house(Loading *loading, Message *message, const House *news)
{
    Arena *arena = loading->work->arena;
    RevisedHouse revised = revise(loading, message, news);
    StoredHouse *stored = loading_house(loading, &news->key);
    stored->house = revised.house;
    upgrade_end_assumption(stored, message);
    if (revised.changed)
        save_changed(loading, message, stored);
    else
        save_unchanged(loading, message, stored);

    Parts lacking = house_lacks(&stored->house, loading->settings->rules.required);
    message->note = load_note(stored, &revised, lacking, arena);
    revision_note_left_alone(message, &revised.left_alone, arena);
    for (size_t i = 0; i < revised.overruled.n; i++)
        revision_warn_overruled(message, revised.overruled.items[i].place, revised.overruled.items[i].former);

    int64_t line = news->records.items[0].origin.line;
    if (stored->cancelled)
        problem_add(&message->problems, &CANCELLED, (Place){.file = message->file, .line = line},
                    "House %s has been cancelled, and gets no FHL.", key_house(&news->key).p);
    else if (lacking)
        parts_warn(lacking, key_house(&news->key), message->file, line, &message->problems);
}

/* A job's case that is retried as it is says nothing, and has the job look again. */
static void look_again(Loading *loading, Message *message, const Houses *houses)
{
    for (const House *house = houses->items; house < houses->items + houses->n; house++)
        loading_save(loading, message, loading_house(loading, &house->key));
    message->note = "Nothing new";
}

static void load_message(Loading *loading, Message *message)
{
    const News *news = message->value;
    if (news->retold) {
        look_again(loading, message, &news->houses);
        return;
    }
    if (refuse_older(loading, message, &news->houses))
        return;

    bool used = news->act ? load_act(loading, message, news->act) : news->houses.n > 0;
    for (size_t i = 0; i < news->houses.n; i++)
        load_house(loading, message, &news->houses.items[i]);
    for (size_t i = 0; i < news->replies.n; i++)
        used |= load_reply(loading, message, &news->replies.items[i]);
    if (message->problems.errors > 0)
        message->state = MESSAGE_HOSPITAL;
    else if (!used)
        message->state = MESSAGE_FILTERED;
}

void air_apply(Work *work, Message *const *messages, size_t n)
{
    refusals_forget(work, messages, n);
    Loading loading = loading_start(work, messages, n);
    for (size_t i = 0; i < n; i++)
        load_message(&loading, messages[i]);
    twins_find(work, &loading.newcomers);
}
