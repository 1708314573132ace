#include "flow/air/hub/dispatch.h"

#include "flow/air/hub/hub.h"
#include "flow/air/rules/figures.h"

/* A house's FHL in one version. Each is written once at most, however many sides get it. */
typedef struct {
    Str body; /* `p` is NULL until it has been written. */
    Problems problems;
} Edition;

typedef struct {
    const Dispatcher *dispatcher;
    Work *work;
    const StoredHouse *stored;
    Edition editions[N_FHL_VERSIONS];
    Problems *problems;
    CopyChanges changes;
} Dispatch;

static const Edition *edition_in(Dispatch *self, FhlVersion version)
{
    Edition *edition = &self->editions[version];
    if (!edition->body.p) {
        Arena *arena = self->work->arena;
        edition->problems.arena = arena;
        edition->body =
            fhl_write(&self->stored->house, self->dispatcher->master, version, arena, &edition->problems);
    }
    return edition;
}

/* Whether the FHL that the side has still stands for the house. */
static bool is_current(Dispatch *self, const HouseCopy *copy, const Side *side)
{
    const QueuedFhl *fhl = &copy->fhl;
    if (fhl->body.n == 0 || copy->renew || copy->role == COPY_FORMER)
        return false;
    if (fhl->unsent && side_has_destination(side))
        return false;
    if (self->dispatcher->has_news && copy_has_other_form(copy, air_side_rules(side)))
        return false;
    return str_equal(fhl->body, edition_in(self, fhl_version_of(fhl->body))->body);
}

/* An FMA was for the FHL that this one replaces. An FNA stands while the house says the same of itself. */
static bool keeps_reply(const HouseCopy *copy, Str fhl)
{
    Str before = copy->fhl.body;
    return copy->reply.rejected && (before.n == 0 || str_equal(fhl_parts(before).own, fhl_parts(fhl).own));
}

static void add_change(Dispatch *self, CopyStep step, HouseCopy copy)
{
    list_add(self->work->arena, &self->changes, (CopyChange){.step = step, .copy = copy});
}

static void send_anew(Dispatch *self, const Side *side, const HouseCopy *before, CopyRole role)
{
    const Edition *edition = edition_in(self, air_side_rules(side)->fhl_version);
    if (edition->body.n == 0) {
        if (self->problems->errors == 0)
            *self->problems = edition->problems;
        return;
    }
    HouseCopy copy = {.partner = side_partner(side),
                      .role = role,
                      .fhl = {.body = edition->body, .unsent = !side_has_destination(side)}};
    if (before && keeps_reply(before, edition->body))
        copy.reply = before->reply;
    add_change(self, COPY_SEND, copy);
}

static void serve_partner(Dispatch *self, const Side *side, CopyRole role)
{
    const HouseCopy *before = copies_find(&self->stored->copies, side_partner(side));
    if (!before || !is_current(self, before, side)) {
        send_anew(self, side, before, role);
    } else if (before->role != role) {
        HouseCopy copy = *before;
        copy.role = role;
        add_change(self, COPY_RELABEL, copy);
    }
}

static bool is_among(const Sides *sides, const char *partner)
{
    for (size_t i = 0; i < sides->n; i++)
        if (g_strcmp0(side_partner(sides->items[i]), partner) == 0)
            return true;
    return false;
}

static void retire_others(Dispatch *self, const Sides *receivers)
{
    const HouseCopies *copies = &self->stored->copies;
    for (size_t i = 0; i < copies->n; i++) {
        HouseCopy copy = copies->items[i];
        if (!copy.partner || copy.role == COPY_FORMER || is_among(receivers, copy.partner))
            continue;
        copy.role = COPY_FORMER;
        add_change(self, COPY_RELABEL, copy);
    }
}

/* Without `takes` in the flow, an agent's copy counts where the FHL goes nowhere else. */
static CopyRole role_of_partner(const Work *work, const Side *side)
{
    if (work_routes_by_takes(work))
        return side_has_takes(side) ? COPY_COUNTS : COPY_EXTRA;
    return side_has_destination(flow_side(work->owner, OWNER_US)) ? COPY_EXTRA : COPY_COUNTS;
}

/* For an FHL that no partner's copy counts for. */
static CopyRole role_of_own_alone(const Work *work, const HouseCopy *own, bool is_up_to_date)
{
    /* What was sent before any side had `takes` stays sent. */
    bool was_sent = is_up_to_date && own->role == COPY_COUNTS && !own->fhl.unsent;
    if (!work_routes_by_takes(work) || was_sent)
        return COPY_COUNTS;
    return work_has_fallback(work) ? COPY_FALLBACK : COPY_EXTRA;
}

/* Once the partners have been served. */
static void keep_own(Dispatch *self, CopyRole role)
{
    const HouseCopy *before = copies_own(&self->stored->copies);
    HouseCopy copy = *before;
    copy.role = role;

    /* An FMA whose sender is not known was not from a receiver that has yet to get the FHL. */
    for (const CopyChange *each = self->changes.items; each < self->changes.items + self->changes.n; each++)
        if (each->step == COPY_SEND && copy_counts(&each->copy) && !copy.reply.rejected)
            copy.reply = (StoredReply){0};

    if (copy_counts(&copy) && !copy_counts(before))
        add_change(self, COPY_CATCH_UP, copy);
    else if (role != before->role || copy.reply.arrival != before->reply.arrival)
        add_change(self, COPY_RELABEL, copy);
}

CopyChanges dispatch_house(const Dispatcher *dispatcher, const StoredHouse *stored, Problems *problems)
{
    Work *work = dispatcher->work;
    Dispatch self = {.dispatcher = dispatcher, .work = work, .stored = stored, .problems = problems};
    const Side *own_side = flow_side(work->owner, OWNER_US);
    const HouseCopy *own = copies_own(&stored->copies);
    *problems = edition_in(&self, air_side_rules(own_side)->fhl_version)->problems;
    bool is_up_to_date = is_current(&self, own, own_side);
    if (is_up_to_date && !dispatcher->has_news && copies_have_receiver(&stored->copies))
        return self.changes;

    Output output =
        routing_output(&dispatcher->routing, str_of(stored->house.key.text), stored->owner, work->arena);
    Sides receivers = work_receivers(work, &output);
    bool a_partner_counts = false;
    for (size_t i = 0; i < receivers.n; i++) {
        if (receivers.items[i] == own_side)
            continue;
        CopyRole role = role_of_partner(work, receivers.items[i]);
        a_partner_counts |= role == COPY_COUNTS;
        serve_partner(&self, receivers.items[i], role);
    }
    retire_others(&self, &receivers);

    CopyRole role = a_partner_counts ? COPY_EXTRA : role_of_own_alone(work, own, is_up_to_date);
    if (is_up_to_date)
        keep_own(&self, role);
    else
        send_anew(&self, own_side, own, role);
    return self.changes;
}

bool dispatch_sends(const CopyChanges *changes)
{
    for (size_t i = 0; i < changes->n; i++)
        if (changes->items[i].step == COPY_SEND)
            return true;
    return false;
}

HouseCopies dispatch_result(const StoredHouse *stored, const CopyChanges *changes, Arena *arena)
{
    HouseCopies copies = copies_clone(&stored->copies, arena);
    for (size_t i = 0; i < changes->n; i++)
        copies_put(&copies, &changes->items[i].copy, arena);
    return copies;
}
