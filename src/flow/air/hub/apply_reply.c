/* Applies airlines' replies. A reply is about the latest FHL that was queued before it came, and that has the
 * figures which it quotes. */
#include "flow/air/hub/outbox.h"
#include "flow/air/hub/refusals.h"
#include "flow/air/hub/workset.h"

static const ProblemDef UNMATCHED = {
    "reply-unmatched",
    "Discard this case, or retry it by its number (Apply anyway) if it answers the house as it is.",
    .overridable = true};

static const char *note_of(const Reply *reply, const char *what, Arena *arena)
{
    return arena_printf(arena, "The airline %s %s%s%s", reply->rejected ? "rejected" : "received", what,
                        *reply->reason ? ": " : "", reply->reason);
}

/* About a master */

/* The lines of `text`, and `reason` unless it is among them. Only the latest few are kept. */
static const char *add_reason(const char *text, const char *reason, Arena *arena)
{
    enum { MOST_KEPT = 10 };
    Strs lines = {0};
    for (Str rest = str_of(text); rest.n > 0;) {
        Str line = str_cut(&rest, '\n');
        if (!str_is(line, reason))
            list_add(arena, &lines, line);
    }
    list_add(arena, &lines, str_of(reason));
    size_t n = MIN(lines.n, MOST_KEPT);
    return arena_join(arena, &(Strs){.items = lines.items + lines.n - n, .n = n}, "\n");
}

static void reject_master(Work *work, Message *message, const Reply *reply, const StoredMaster *master)
{
    if (!master->changed) {
        masters_note_change(work, master->number);
        masters_mark(work, master->number, 0);
    }
    const char *reason = *reply->reason ? reply->reason : "No reason given";
    if (reply->keyed)
        reason = arena_printf(work->arena, "%s (of house %s, which has not loaded)", reason,
                              key_house(&reply->key).p);
    else if (reply->answers_fwb)
        reason = arena_printf(work->arena, "%s (of the FWB)", reason);

    MasterRejection rejection = master->rejection;
    rejection.text = add_reason(rejection.text, reason, work->arena);
    rejection.arrival = MAX(rejection.arrival, message->origin.rank);
    rejection.time = work->now;
    masters_save_rejection(work, master->number, &rejection);
    message->note =
        arena_printf(work->arena, "The airline rejected master %.*s: %s", STR_ARG(master->number), reason);
    work_raise_alert(work, air_master_alert(master->number, ALERT_REJECTED, work->arena), message->note);
}

static const char *why_filtered(Work *work, const Message *message, const Reply *reply,
                                const StoredMaster *master)
{
    bool is_ours = master->changed || refusals_count(work, reply->master) > 0;
    if (reply->answers_fwb && !(reply->rejected && is_ours))
        return "It answers an FWB, which this flow does not send";
    if (!is_ours)
        return arena_printf(work->arena, "This flow has no master %.*s", STR_ARG(reply->master));
    if (!reply->rejected)
        return reply->keyed ? arena_printf(work->arena, "This flow has no house %s", reply->key.text)
                            : "It names no house, so it does not tell which FHL was received";
    return message->origin.rank < master->rejection.cleared ? LEFT_ALONE : NULL;
}

static bool load_master_reply(Work *work, Message *message, const Reply *reply)
{
    StoredMaster master = masters_get(work, reply->master);
    message->note = why_filtered(work, message, reply, &master);
    if (message->note)
        return false;
    reject_master(work, message, reply, &master);
    return true;
}

/* About a house */

/* A file's name starts with an id, which was taken as the FHL was queued. */
static bool was_queued_before(const QueuedFhl *fhl, const Message *message)
{
    return fhl->body.n > 0 && g_ascii_strtoll(fhl->name, NULL, 10) < message->origin.rank;
}

static bool answers(const Reply *reply, const Message *message, const QueuedFhl *fhl)
{
    if (!was_queued_before(fhl, message))
        return false;
    FhlParts sent = fhl_parts(fhl->body);
    return figures_agree(&reply->of_master, &sent.master) && figures_agree(&reply->of_house, &sent.house);
}

static ReplacedFhl *find_replaced(HouseWorkset *workset, const Message *message, const Reply *reply)
{
    for (size_t i = 0; i < workset->replaced.n; i++) {
        ReplacedFhl *replaced = &workset->replaced.items[i];
        if (str_is(replaced->key, reply->key.text) && answers(reply, message, &replaced->fhl))
            return replaced;
    }
    return NULL;
}

static StoredReply stored_reply(const HouseWorkset *workset, const Message *message, const Reply *reply)
{
    return (StoredReply){.arrival = message->origin.rank,
                         .time = workset->work->now,
                         .rejected = reply->rejected,
                         .text = reply->reason};
}

static bool is_overtaken(const StoredHouse *stored, const Message *message)
{
    /* A house that came as an FHL has no FHLs of ours to tell its versions apart. */
    int64_t version = house_is_from_fhl(&stored->house) ? house_arrival(&stored->house) : 0;
    return message->origin.rank < MAX(version, MAX(stored->reply.arrival, stored->cleared));
}

static bool put_on_house(HouseWorkset *workset, Message *message, const Reply *reply, StoredHouse *stored)
{
    Arena *arena = workset->work->arena;
    if (is_overtaken(stored, message)) {
        message->note = LEFT_ALONE;
        return false;
    }
    house_workset_set_reply(workset, stored, stored_reply(workset, message, reply));
    const char *what =
        arena_printf(arena, "house %s of master %.*s", key_house(&reply->key).p, STR_ARG(reply->master));
    message->note = note_of(reply, what, arena);
    return true;
}

/* What the airline found wrong in an earlier FHL is still wrong if the house says the same, unless the
 * airline has taken the current one. */
static bool put_on_replaced(HouseWorkset *workset, Message *message, const Reply *reply, StoredHouse *stored,
                            ReplacedFhl *replaced)
{
    Arena *arena = workset->work->arena;
    if (message->origin.rank <= replaced->reply.arrival) {
        message->note = LEFT_ALONE;
        return false;
    }
    replaced->reply = stored_reply(workset, message, reply);
    replaced_save_reply(workset->work, replaced);

    bool is_accepted = stored->reply.arrival && !stored->reply.rejected;
    if (reply->rejected && replaced->own == fhl_own_hash(stored->fhl.body) && !is_accepted &&
        !is_overtaken(stored, message))
        return put_on_house(workset, message, reply, stored);
    message->note =
        note_of(reply, arena_printf(arena, "%s, which has since been replaced", replaced->fhl.name), arena);
    return true;
}

static bool is_delivered(Work *work, StoredHouse stored)
{
    outbox_fill(work, &(StoredHouses){.items = &stored, .n = 1});
    return !stored.undelivered;
}

/* The reply without the figures of its MBI line, if those are of none of the house's FHLs. An airline may
 * quote the totals that it has from the FWB, so an FNA then goes by its HBS line. An FMA does not, since it
 * would vouch for totals that the airline has not seen. */
static Reply as_far_as_known(HouseWorkset *workset, const Message *message, const Reply *reply,
                             const StoredHouse *stored)
{
    Reply known = *reply;
    if (reply->rejected && !answers(reply, message, &stored->fhl) && !find_replaced(workset, message, reply))
        known.of_master = (Figures){0};
    return known;
}

static bool load_house_reply(HouseWorkset *workset, Message *message, const Reply *reply, StoredHouse *stored)
{
    ReplacedFhl *replaced = find_replaced(workset, message, reply);
    /* Where the figures are those of both, the airline cannot mean one that has yet to reach it. */
    if (answers(reply, message, &stored->fhl) && (!replaced || is_delivered(workset->work, *stored)))
        return put_on_house(workset, message, reply, stored);
    if (replaced)
        return put_on_replaced(workset, message, reply, stored, replaced);
    if (air_is_replay(message) && stored->fhl.body.n > 0 && !was_queued_before(&stored->fhl, message)) {
        message->note = "Left alone, since the house has had a later FHL";
        return false;
    }
    /* Nothing shows that it is out of date, and a house that the airline may have rejected must not fly. */
    if (reply->rejected)
        return put_on_house(workset, message, reply, stored);

    problem_add(
        &message->problems, &UNMATCHED,
        (Place){message->file, reply->text.number, "ACK", str_of(reply->reason)},
        "The airline received an FHL for house %s, but none that it quotes is known to have been sent.",
        key_house(&reply->key).p);
    return false;
}

bool air_apply_reply(HouseWorkset *workset, Message *message, const Reply *reply)
{
    StoredHouse *stored = reply->keyed ? house_workset_get(workset, &reply->key) : NULL;
    if (!stored || !stored->message)
        return load_master_reply(workset->work, message, reply);
    if (house_is_from_fhl(&stored->house) || message->apply_anyway)
        return put_on_house(workset, message, reply, stored);
    Reply known = as_far_as_known(workset, message, reply, stored);
    return load_house_reply(workset, message, &known, stored);
}
