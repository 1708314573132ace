/* Applies airlines' replies. A reply is about the latest FHL that was queued before it came, and that has the
 * figures which it quotes. Those are the same in each side's version. */
#include "flow/air/hub/outbox.h"
#include "flow/air/hub/refusals.h"
#include "flow/air/hub/repliers.h"

static const ProblemDef UNMATCHED = {
    "reply-unmatched",
    "Discard this case, or retry it by its number (Apply anyway) if it answers the house as it is.",
    .overridable = true, .partner_advice = "We will look into it."};

static const char *note_of(const Reply *reply, const char *what, Arena *arena)
{
    return arena_printf(arena, "The airline %s %s%s%s", reply->rejected ? "rejected" : "received", what,
                        *reply->reason ? ": " : "", reply->reason);
}

static bool refuse_unmatched(Message *message, const Reply *reply)
{
    problem_add(
        &message->problems, &UNMATCHED,
        (Place){message->file, reply->text.number, "ACK", str_of(reply->reason)},
        "The airline received an FHL for house %s, but none that it quotes is known to have been sent.",
        key_house(&reply->key).p);
    return false;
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
    if (replier_partner(message))
        reason = arena_printf(work->arena, "%s (from %s)", reason, replier_partner(message));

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
    /* As for a house that is there, so that a gateway cannot find out which are. */
    if (replier_is_gateway(message) && master.changed && reply->keyed && !reply->rejected &&
        !message->apply_anyway)
        return refuse_unmatched(message, reply);
    message->note = why_filtered(work, message, reply, &master);
    if (message->note)
        return false;
    reject_master(work, message, reply, &master);
    return true;
}

/* About a house */

static bool was_queued_before(const QueuedFhl *fhl, const Message *message)
{
    return fhl->body.n > 0 && queued_fhl_id(fhl) < message->origin.rank;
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

/* A reply about a stored house, and the copy that its sender got. */
typedef struct {
    HouseWorkset *workset;
    Message *message;
    Reply reply;
    StoredHouse *stored;
    HouseCopy *copy;
} HouseReply;

static StoredReply as_stored(const HouseReply *self)
{
    return (StoredReply){.arrival = self->message->origin.rank,
                         .time = self->workset->work->now,
                         .rejected = self->reply.rejected,
                         .text = self->reply.reason};
}

static const char *note_on_house(const Reply *reply, Arena *arena)
{
    const char *what =
        arena_printf(arena, "house %s of master %.*s", key_house(&reply->key).p, STR_ARG(reply->master));
    return note_of(reply, what, arena);
}

static bool is_overtaken(const HouseReply *self)
{
    const StoredHouse *stored = self->stored;
    /* A house that came as an FHL has no FHLs of ours to tell its versions apart. */
    int64_t version = house_is_from_fhl(&stored->house) ? house_arrival(&stored->house) : 0;
    return self->message->origin.rank < MAX(version, MAX(self->copy->reply.arrival, stored->cleared));
}

/* Where a house has one receiver, an earlier reply whose sender was not known came from that one. */
static void supersede_unattributed(const HouseReply *self)
{
    HouseCopies *copies = &self->stored->copies;
    HouseCopy *own = copies_own(copies);
    const HouseCopy *sole =
        copies->n == 2 && copy_counts(own) ? &copies->items[1] : copies_sole_taker(copies);
    bool is_earlier = own->reply.arrival && own->reply.arrival < self->message->origin.rank;
    if (self->copy == sole && self->copy->role != COPY_FORMER && is_earlier)
        house_workset_set_reply(self->workset, self->stored, own, (StoredReply){0});
}

static bool put_on_house(const HouseReply *self)
{
    Arena *arena = self->workset->work->arena;
    Message *message = self->message;
    if (is_overtaken(self)) {
        message->note = LEFT_ALONE;
        return false;
    }
    house_workset_set_reply(self->workset, self->stored, self->copy, as_stored(self));
    supersede_unattributed(self);
    message->note = note_on_house(&self->reply, arena);
    return true;
}

/* A replaced FHL has room for one reply. One receiver's rejection gives way to no other's. */
static void keep_with_replaced(const HouseReply *self, ReplacedFhl *replaced)
{
    if (replaced->reply.rejected && g_strcmp0(replaced->replier, self->copy->partner) != 0)
        return;
    replaced->reply = as_stored(self);
    replaced->replier = self->copy->partner;
    replaced_save_reply(self->workset->work, replaced);
}

/* What the airline found wrong in an earlier FHL is still wrong if the house says the same, unless the
 * airline has taken the current one. */
static bool put_on_replaced(const HouseReply *self, ReplacedFhl *replaced)
{
    Arena *arena = self->workset->work->arena;
    Message *message = self->message;
    if (message->origin.rank <= replaced->reply.arrival &&
        g_strcmp0(replaced->replier, self->copy->partner) == 0) {
        message->note = LEFT_ALONE;
        return false;
    }
    keep_with_replaced(self, replaced);

    bool is_accepted = self->copy->reply.arrival && !self->copy->reply.rejected;
    bool says_the_same = replaced->own == fhl_own_hash(copies_own(&self->stored->copies)->fhl.body);
    if (self->reply.rejected && says_the_same && !is_accepted && !is_overtaken(self))
        return put_on_house(self);
    message->note = note_of(
        &self->reply, arena_printf(arena, "%s, which has since been replaced", replaced->fhl.name), arena);
    return true;
}

/* It asks of copies of its own, since a master's counts take each FHL that was queued as sent. */
static bool is_delivered(const HouseReply *self)
{
    Work *work = self->workset->work;
    StoredHouse asked = *self->stored;
    asked.copies = copies_clone(&asked.copies, work->arena);
    outbox_fill(work, &(StoredHouses){.items = &asked, .n = 1});
    const char *partner = self->copy->partner;
    return !(partner ? copies_find(&asked.copies, partner) : copies_foremost(&asked.copies))->undelivered;
}

/* Forgets the figures of the reply's MBI line, if those are of none of the house's FHLs. An airline may
 * quote the totals that it has from the FWB, so an FNA then goes by its HBS line. An FMA does not, since it
 * would vouch for totals that the airline has not seen. */
static void forget_unknown_totals(HouseReply *self)
{
    Reply *reply = &self->reply;
    if (reply->rejected && !answers(reply, self->message, &self->copy->fhl) &&
        !find_replaced(self->workset, self->message, reply))
        reply->of_master = (Figures){0};
}

static bool load_house_reply(const HouseReply *self)
{
    Message *message = self->message;
    const Reply *reply = &self->reply;
    const QueuedFhl *last = &self->copy->fhl;
    ReplacedFhl *replaced = find_replaced(self->workset, message, reply);
    /* Where the figures are those of both, the airline cannot mean one that has yet to reach it. */
    if (answers(reply, message, last) && (!replaced || is_delivered(self)))
        return put_on_house(self);
    if (replaced)
        return put_on_replaced(self, replaced);

    /* A side's copy may be later than ours, and leaves no replaced FHL behind. */
    bool answers_earlier =
        !reply->rejected && answers(reply, message, &copies_own(&self->stored->copies)->fhl);
    if ((air_is_replay(message) || answers_earlier) && last->body.n > 0 &&
        !was_queued_before(last, message)) {
        message->note = "Left alone, since the house has had a later FHL";
        return false;
    }
    /* Nothing shows that it is out of date, and a house that the airline may have rejected must not fly. */
    if (reply->rejected)
        return put_on_house(self);

    return refuse_unmatched(message, reply);
}

static bool load_reply(HouseWorkset *workset, Message *message, const Reply *reply)
{
    StoredHouse *stored = reply->keyed ? house_workset_get(workset, &reply->key) : NULL;
    if (!stored || !stored->message)
        return load_master_reply(workset->work, message, reply);

    HouseReply self = {.workset = workset,
                       .message = message,
                       .reply = *reply,
                       .stored = stored,
                       .copy = replier_copy(message, stored, workset->work->arena)};
    /* A former receiver is told nothing of what has become of the house. */
    if (house_is_from_fhl(&stored->house) || message->apply_anyway || self.copy->role == COPY_FORMER)
        return put_on_house(&self);
    forget_unknown_totals(&self);
    return load_house_reply(&self);
}

bool air_apply_reply(HouseWorkset *workset, Message *message, const Reply *reply)
{
    bool is_used = load_reply(workset, message, reply);
    if (!replier_is_gateway(message))
        return is_used;

    /* A gateway takes no house, so its answer has only what it said itself. */
    message->note = arena_printf(workset->work->arena, "Noted the %s%s%.*s", reply->rejected ? "FNA" : "FMA",
                                 reply->master.n > 0 ? " for " : "", STR_ARG(reply_subject(reply)));
    return true;
}
