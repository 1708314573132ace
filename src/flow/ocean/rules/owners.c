#include "flow/ocean/rules/owners.h"

#include "flow/ocean/rules/related.h"

/* One move, as far as its rows have been judged. Its times are serials. */
typedef struct {
    const char *partner; /* NULL if it is ours, or nobody's. */
    bool is_nobodys;
    int64_t since, given, changed;
} Claim;

typedef struct {
    History *history;
    Claim *claims; /* With room for one a row. */
    size_t n_claims;
    Claim **claim_of; /* By row. NULL until it is judged, and for a correction that has no move. */
} Judge;

static const FactSource *source_of(const Move *row)
{
    return row->goods->source;
}

static Claim **claim_slot(const Judge *self, const Move *row)
{
    return &self->claim_of[row - self->history->moves];
}

static bool is_from_owner(const Move *row, const Claim *claim)
{
    return partners_are_equal(source_of(row)->partner, claim->partner);
}

bool owners_are_mixed(const History *history)
{
    for (size_t i = 1; i < history->n; i++)
        if (!partners_are_equal(source_of(&history->moves[i])->partner, source_of(history->moves)->partner))
            return true;
    return false;
}

/* Such a row says nothing of its move. */
static bool is_refused(const Move *row)
{
    return row->omission == OMIT_NOT_YOURS || row->omission == OMIT_LATE;
}

/* Which rows are of one move */

/* Two terminals may both number their events from 1, so another sender's id is not enough by itself. */
static bool share_event(const Move *row, const Move *earlier)
{
    if (!row->goods->event || row->goods->event != earlier->goods->event)
        return false;
    if (partners_are_equal(source_of(row)->partner, source_of(earlier)->partner))
        return true;
    bool needs_lane = source_is_limited(source_of(row)) && !source_of(earlier)->is_nobodys;
    return row->kind == earlier->kind && (!needs_lane || row->where->lane == earlier->where->lane);
}

static bool share_thread(const Move *a, const Move *b)
{
    return a->goods->report && b->goods->report && a->goods->report->thread == b->goods->report->thread;
}

static bool are_near(const History *history, const Move *a, const Move *b)
{
    return a->kind == b->kind && a->where->lane == b->where->lane &&
           ABS((int64_t)a->time - b->time) <= history->repeat_within &&
           !moves_are_of_two_legs(MIN(a, b), MAX(a, b));
}

/* A repeat leads to its move only by its event or its report, or repeats would stretch the move in time. */
static bool leads_to_move(const Judge *self, const Move *row, const Move *earlier)
{
    if (!*claim_slot(self, earlier) || earlier->goods->cancelled || is_refused(earlier))
        return false;
    return share_event(row, earlier) || share_thread(row, earlier) ||
           (earlier->omission != OMIT_REPEAT && are_near(self->history, row, earlier));
}

/* Of the moves that the row may be about, its sender's own; or else the oldest; or NULL. */
static Claim *find_claim(const Judge *self, const Move *row)
{
    Claim *found = NULL;
    EACH_RELATED (earlier, self->history, row) {
        if (!leads_to_move(self, row, earlier))
            continue;
        Claim *claim = *claim_slot(self, earlier);
        if (is_from_owner(row, claim))
            return claim;
        if (!found || claim->since < found->since)
            found = claim;
    }
    return found;
}

/* What a row may do to its move */

static bool count_alike(const MoveDetails *a, const MoveDetails *b)
{
    return a->type == b->type && a->empty == b->empty && a->operator_ == b->operator_;
}

/* Two reporters differ in the minute, the terminal's code and the voyage, and still mean one move. */
static bool is_repeat(const Judge *self, const Move *row, const Claim *claim)
{
    bool is_alike = false, is_change = row->goods->changed_at && !row->goods->event;
    if (row->goods->cancelled)
        return false;
    EACH_RELATED (earlier, self->history, row) {
        if (earlier == row || *claim_slot(self, earlier) != claim || is_refused(earlier))
            continue;
        if (moves_say_the_same(row, earlier))
            return true;
        is_change |= share_event(row, earlier);
        is_alike |= are_near(self->history, row, earlier) && count_alike(row->goods, earlier->goods);
    }
    return is_alike && !is_change;
}

/* Whether `old` is another row of the move, and still counts. */
static bool stands_beside(const Judge *self, const Move *old, const Move *row, const Claim *claim)
{
    return old != row && !old->omission && *claim_slot(self, old) == claim;
}

/* Whether the row would change sealed figures. */
static bool reaches_past_seal(const Judge *self, const Move *row, const Claim *claim)
{
    const History *history = self->history;
    int64_t seal = source_of(row)->floor;
    for (const Move *old = history->moves; old < history->moves + history->n; old++)
        if (stands_beside(self, old, row, claim) && history_was_sealed(history, old, seal))
            return true;
    return row->time < seal;
}

/* The row takes the place of all earlier ones, whatever their times of issue. But a sealed move stays its
 * owner's, and the row is then late like any other correction of it. */
static void give(const Judge *self, Move *row, Claim *claim)
{
    if (reaches_past_seal(self, row, claim)) {
        /* history_amend must see a report's or an event's row, to keep the one that it would replace. */
        if (!row->goods->report && !row->goods->event)
            row->omission = OMIT_LATE;
        return;
    }
    claim->partner = source_of(row)->partner;
    claim->is_nobodys = false;
    claim->given = source_of(row)->since;

    for (Move *old = self->history->moves; old < self->history->moves + self->history->n; old++) {
        if (!stands_beside(self, old, row, claim))
            continue;
        if (old->goods->cancelled)
            old->omission = OMIT_CANCELLATION;
        else
            old->omission = row->goods->cancelled ? OMIT_CANCELLED : OMIT_REPLACED;
    }
    if (row->goods->cancelled)
        row->omission = OMIT_CANCELLATION;
}

/* The report that cancels or replaces the row's, or else the retraction of its event; or NULL. */
static const Fact *withdrawal_of(const Move *row)
{
    const Report *report = row->goods->report;
    return report && report->voider ? report->voider->fact : row->goods->retraction;
}

/* A cancellation makes no move, and nor does a correction that waits for its report. */
static bool makes_move(const Move *row)
{
    const Report *report = row->goods->report;
    return !row->goods->cancelled && (!report || !report_lacks_original(report) || move_is_given(row));
}

static void judge_row(Judge *self, Move *row)
{
    const FactSource *source = source_of(row);
    Claim *claim = find_claim(self, row);
    if (!claim && !makes_move(row))
        return;
    if (!claim) {
        claim = &self->claims[self->n_claims++];
        *claim =
            (Claim){.partner = source->partner, .is_nobodys = source->is_nobodys, .since = source->since};
    }
    *claim_slot(self, row) = claim;

    if (claim->is_nobodys && source->partner && !row->goods->cancelled) {
        claim->partner = source->partner;
        claim->is_nobodys = false;
    } else if (move_is_given(row)) {
        give(self, row, claim);
    } else if (source_is_limited(source) && !is_from_owner(row, claim)) {
        row->omission = is_repeat(self, row, claim) ? OMIT_REPEAT : OMIT_NOT_YOURS;
        return;
    }
    const Fact *withdrawal = withdrawal_of(row);
    claim->changed = MAX(claim->changed, MAX(source->since, withdrawal ? withdrawal->source->since : 0));
}

/* A correction may come before its move, and so has a second turn. */
static void judge_in_order_of_storing(Judge *self)
{
    const History *history = self->history;
    g_autofree Keyed *rows = g_new(Keyed, history->n);
    for (size_t i = 0; i < history->n; i++)
        rows[i] = (Keyed){.key = (uint64_t)source_of(&history->moves[i])->since, .item = &history->moves[i]};
    radix_sort(rows, history->n);
    for (size_t i = 0; i < history->n; i++)
        judge_row(self, rows[i].item);
    for (size_t i = 0; i < history->n; i++)
        if (!*claim_slot(self, rows[i].item))
            judge_row(self, rows[i].item);
}

/* Rows that count */

static bool are_copies(const Report *a, const Report *b)
{
    return a && b && str_equal(a->fact->values[REPORT_ID], b->fact->values[REPORT_ID]);
}

/* Each sender has its own events and reports. Within one move, what befalls one befalls its namesakes. */
static void share_corrections(const Judge *self, const Move *row, MoveDetails *goods)
{
    const Claim *claim = *claim_slot(self, row);
    EACH_RELATED (other, self->history, row) {
        const MoveDetails *its = other->goods;
        if (other->omission || *claim_slot(self, other) != claim)
            continue;
        if (goods->event && goods->event == its->event) {
            goods->event_changed_at = MAX(goods->event_changed_at, its->event_changed_at);
            goods->retraction = goods->retraction ? goods->retraction : its->retraction;
        }
        if (are_copies(goods->report, its->report) && !goods->report->voider &&
            (its->report->voider || is_from_owner(other, claim)))
            goods->report = its->report;
    }
}

/* Many rows share their details, so one that differs from its fellows gets a copy. */
static void bind_to_move(const Judge *self, Move *row)
{
    MoveDetails goods = *row->goods;
    goods.owner = (*claim_slot(self, row))->partner;
    if (!row->omission && (goods.event || goods.report))
        share_corrections(self, row, &goods);
    if (partners_are_equal(goods.owner, row->goods->owner) && goods.report == row->goods->report &&
        goods.retraction == row->goods->retraction && goods.event_changed_at == row->goods->event_changed_at)
        return;
    MoveDetails *copy = arena_make(self->history->arena, MoveDetails, 1);
    *copy = goods;
    row->goods = copy;
}

/* Rows that do not count */

static Trespass trespass_of(const Move *row, const Claim *claim)
{
    const char *ours = claim->is_nobodys ? NULL : "";
    return (Trespass){.row = *row,
                      .owner = claim->partner ? claim->partner : ours,
                      .serial = MAX(source_of(row)->serial, claim->since)};
}

/* A replacement that names the container again is judged by that row. */
static bool is_named_again(const Judge *self, const Move *row)
{
    const Report *voider = row->goods->report ? row->goods->report->voider : NULL;
    EACH_RELATED (other, self->history, row)
        if (voider && other->goods->report == voider)
            return true;
    return false;
}

/* For a row of another's move, or of one that has been given away. */
static void account_for(const Judge *self, Move *row, const Claim *claim)
{
    History *history = self->history;
    const Fact *withdrawal = withdrawal_of(row);
    Trespass trespass = trespass_of(row, claim);
    if (row->omission == OMIT_NOT_YOURS) {
        g_array_append_val(history->trespasses, trespass);
    } else if (withdrawal && source_is_limited(withdrawal->source)) {
        trespass.fact = withdrawal;
        trespass.serial = withdrawal->source->serial;
        if (!row->goods->cancelled && !is_named_again(self, row))
            g_array_append_val(history->trespasses, trespass);
    } else if (row->omission == OMIT_REPEAT && source_of(row)->since > claim->changed) {
        g_array_append_val(history->repeats, trespass);
        row->omission = OMIT_PUT_ASIDE;
    }
}

void owners_judge(History *history)
{
    g_auto(RelatedRows) related = {0};
    g_autofree Claim *claims = g_new(Claim, history->n);
    g_autofree Claim **claim_of = g_new0(Claim *, history->n);
    Judge self = {.history = history, .claims = claims, .claim_of = claim_of};
    history->related = &related;
    judge_in_order_of_storing(&self);

    for (Move *row = history->moves; row < history->moves + history->n; row++) {
        const Claim *claim = *claim_slot(&self, row);
        if (!claim)
            continue;
        /* A block that comes again keeps its place, though its sender may have been given the move since. */
        if (row->omission == OMIT_NOT_YOURS && is_from_owner(row, claim) &&
            source_of(row)->serial > claim->given)
            row->omission = OMIT_NOTHING;
        bind_to_move(&self, row);
        if (source_is_limited(source_of(row)) && !is_from_owner(row, claim))
            account_for(&self, row, claim);
    }
    history->related = NULL;
}

static bool has_standing_move(const History *history, const Move *repeat)
{
    for (const Move *move = history->moves; move < history->moves + history->n; move++)
        if (moves_are_alike(move, repeat) &&
            ABS((int64_t)move->time - repeat->time) <= history->repeat_within)
            return true;
    return false;
}

/* One that came after the owner took the move back would bring it back, so a person must hear of it. */
void owners_settle_repeats(History *history)
{
    for (size_t i = 0; i < history->repeats->len; i++) {
        Trespass *repeat = &g_array_index(history->repeats, Trespass, i);
        bool stands = has_standing_move(history, &repeat->row);
        if (!stands)
            g_array_append_val(history->trespasses, *repeat);
        history_leave_out(history, repeat->row, stands ? OMIT_REPEAT : OMIT_NOT_YOURS);
    }
    g_array_set_size(history->repeats, 0);
}
