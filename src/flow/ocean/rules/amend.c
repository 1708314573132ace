/* What corrections do to one container's rows: COARRI's functions, and DCSA's versions and retractions.
 *
 * 1. What was issued last stands. Nothing here depends on the order of arrival, but for the seal.
 * 2. A move that was sealed when its correction came stays, and the correction is late or unapplied.
 * 3. A move stays if the row that would take its place is late, so that the box is not lost. */
#include "flow/ocean/rules/related.h"

static Move *end_of(const History *self)
{
    return self->moves + self->n;
}

static int64_t floor_of(const Move *row)
{
    return row->goods->source->floor;
}

static bool is_near(const History *self, const Move *a, const Move *b)
{
    return moves_are_alike(a, b) && ABS((int64_t)a->time - b->time) <= self->repeat_within;
}

static bool are_of_one_event(const Move *a, const Move *b)
{
    return a->goods->event == b->goods->event && partners_are_equal(a->goods->owner, b->goods->owner);
}

static void note_unapplied(History *self, const Fact *fact, UnappliedCause cause)
{
    g_array_append_vals(self->unapplied,
                        &(Unapplied){.fact = fact, .cause = cause, .container = self->moves->container}, 1);
}

/* The seal */

bool history_was_sealed(const History *self, const Move *row, int64_t seal)
{
    if (seal == 0 || row->time < floor_of(row) || row->goods->cancelled)
        return false;
    if (row->time < seal || row->kind != DISCHARGE)
        return row->time < seal;
    for (const Move *load = row; load-- > self->moves;)
        if (load->kind == LOAD && !load->goods->cancelled && load->omission != OMIT_LATE)
            return load->vessel == row->vessel && load->time < seal && load->time >= floor_of(row);
    return false;
}

static bool amends(const History *self, const Move *row, const Move *old)
{
    const MoveDetails *goods = row->goods;
    if (moves_say_the_same(row, old))
        return false;
    if (goods->event)
        return are_of_one_event(row, old);
    return is_near(self, row, old) || (goods->report && report_covers(goods->report, old->goods->report));
}

/* A change that took a sealed load past the seal would count it again. */
static bool is_late(const History *self, const Move *row)
{
    if (row->time < floor_of(row))
        return true;
    if (floor_of(row) == 0 || (!row->goods->changed_at && !row->goods->cancelled))
        return false;
    EACH_RELATED (old, self, row)
        if (amends(self, row, old) && history_was_sealed(self, old, floor_of(row)))
            return true;
    return false;
}

/* Corrections that take a row back as a whole */

/* A report may have a row whose move is not its sender's, since another has added or been given that. */
static bool may_take_back(const Fact *fact, const Move *row)
{
    const MoveDetails *goods = row->goods;
    return !source_is_limited(fact->source) || partners_are_equal(fact->source->partner, goods->owner) ||
           (!goods->owner && goods->source->is_nobodys);
}

/* Takes `row` back for a fact, unless it was sealed first. */
static void take_back(History *self, Move *row, const Fact *fact, Omission omission)
{
    if (!may_take_back(fact, row))
        return;
    if (history_was_sealed(self, row, fact->source->floor))
        note_unapplied(self, fact, UNAPPLIED_SEALED);
    else
        row->omission = omission;
}

/* Whether the event has a later version that can take the row's place. That may name another container. */
static bool has_later_version(const History *self, const Move *row)
{
    bool has_unusable = false;
    EACH_RELATED (other, self, row) {
        if (!are_of_one_event(other, row) || other->goods->changed_at <= row->goods->changed_at)
            continue;
        if (other->omission != OMIT_LATE && !history_was_sealed(self, row, floor_of(other)))
            return true;
        has_unusable = true;
    }
    return !has_unusable;
}

/* Whether the message that voids the row names the container, but only in rows that are late. */
static bool voider_is_only_late(const History *self, const Move *voided)
{
    const Report *report = voided->goods->report->voider;
    bool has_late = false;
    EACH_RELATED (row, self, voided) {
        if (row->goods->report != report)
            continue;
        if (row->omission != OMIT_LATE)
            return false;
        has_late = true;
    }
    return has_late;
}

static Omission omission_by(const Report *correction)
{
    return correction->function == REPORT_CANCELS ? OMIT_CANCELLED : OMIT_REPLACED;
}

/* A copy counts only in place of a message that has not come. */
static bool is_needless_copy(const History *self, const Move *row)
{
    EACH_RELATED (other, self, row)
        if (other->goods->report && other->goods->report->function != REPORT_REPEATS &&
            !other->goods->cancelled && other->time == row->time && moves_are_alike(other, row))
            return true;
    return false;
}

static void withdraw(History *self, Move *row)
{
    const MoveDetails *goods = row->goods;
    const Report *report = goods->report;
    if (goods->changed_at < goods->event_changed_at && has_later_version(self, row))
        row->omission = OMIT_REPLACED;
    else if (goods->retraction)
        take_back(self, row, goods->retraction, OMIT_RETRACTED);
    else if (report && report->function == REPORT_REPEATS && is_needless_copy(self, row))
        row->omission = OMIT_REPEAT;
    else if (report && report->voider && !goods->cancelled && !voider_is_only_late(self, row))
        take_back(self, row, report->voider->fact, omission_by(report->voider));
}

/* Corrections that name the container */

typedef enum {
    MATCH_NONE,
    MATCH_NEAR,  /* A like move of another report, at another time. */
    MATCH_OTHER, /* A like move that came as a sheet or an event. */
    MATCH_EXACT, /* It is of the report that is corrected, or has the very same time. */
} RowMatch;

static RowMatch match_of(const History *self, const Move *correction, const Move *row)
{
    const Report *report = correction->goods->report, *its = row->goods->report;
    if (row->goods->cancelled || its == report)
        return MATCH_NONE;
    if (!report_lacks_original(report) && report_covers(report, its))
        return MATCH_EXACT;
    /* What waits for its report leaves other reports alone. */
    if (!is_near(self, correction, row) || (its && report->has_reference && report_lacks_original(report)))
        return MATCH_NONE;
    return row->time == correction->time ? MATCH_EXACT : its ? MATCH_NEAR : MATCH_OTHER;
}

static RowMatch best_match(const History *self, const Move *correction)
{
    RowMatch best = MATCH_NONE;
    EACH_RELATED (row, self, correction) {
        RowMatch match = match_of(self, correction, row);
        if (match == MATCH_EXACT)
            return match;
        best = MAX(best, match);
    }
    return best;
}

static bool was_issued_before(const Move *row, const Report *report)
{
    if (row->goods->report)
        return row->goods->report->order < report->order;
    return !report->issued.seconds || row->goods->changed_at <= report->issued.seconds;
}

/* Beside an exact match, a like move is the same one only if it came by another way, and had been made. */
static bool is_meant(const History *self, const Move *cancellation, const Move *row, RowMatch best)
{
    RowMatch match = match_of(self, cancellation, row);
    if (match == MATCH_NONE || match == MATCH_EXACT || best != MATCH_EXACT)
        return match != MATCH_NONE;
    Moment issued = cancellation->goods->report->issued;
    return match == MATCH_OTHER && (!issued.seconds || row->time <= site_span(row->where->site, issued).to);
}

static void cancel(History *self, Move *cancellation)
{
    const Report *report = cancellation->goods->report;
    RowMatch best = best_match(self, cancellation);
    EACH_RELATED (row, self, cancellation)
        if (!row->omission && was_issued_before(row, report) && is_meant(self, cancellation, row, best))
            row->omission = OMIT_CANCELLED;
    cancellation->omission = best == MATCH_NONE ? OMIT_NO_MOVE : OMIT_CANCELLATION;
    if (best == MATCH_NONE)
        note_unapplied(self, report->fact,
                       report_lacks_original(report) ? UNAPPLIED_NO_REPORT : UNAPPLIED_NO_MOVE);
}

/* The row replaces its report's, however far it moves the time. Like moves of others merge with it later. */
static void change(History *self, const Move *changed)
{
    const Report *report = changed->goods->report;
    EACH_RELATED (row, self, changed)
        if (!row->omission && !row->goods->cancelled && report_covers(report, row->goods->report) &&
            was_issued_before(row, report) && !history_was_sealed(self, row, floor_of(changed)))
            row->omission = OMIT_REPLACED;
}

static void correct(History *self, Move *row)
{
    const Report *report = row->goods->report;
    if (row->goods->cancelled) {
        cancel(self, row);
    } else if (report_lacks_original(report) && !move_is_given(row) &&
               (report->function == REPORT_ADDS || best_match(self, row) == MATCH_NONE)) {
        row->omission = OMIT_NO_REPORT;
        note_unapplied(self, report->fact, UNAPPLIED_NO_REPORT);
    } else if (report->function == REPORT_CHANGES) {
        change(self, row);
    }
}

/* A row with no report that says just what a report's row does is that row, come by another way. */
static void share_fate(const History *self, const Move *row)
{
    if (row->omission != OMIT_CANCELLED && row->omission != OMIT_REPLACED &&
        row->omission != OMIT_CANCELLATION && row->omission != OMIT_NO_MOVE)
        return;
    EACH_RELATED (twin, self, row)
        if (!twin->omission && !twin->goods->report && moves_say_the_same(twin, row) &&
            was_issued_before(twin, row->goods->report))
            twin->omission = row->omission;
}

void history_amend(History *self)
{
    g_auto(RelatedRows) related = {0};
    self->related = &related;
    for (Move *row = self->moves; row < end_of(self); row++)
        if (is_late(self, row))
            row->omission = OMIT_LATE;
    for (Move *row = self->moves; row < end_of(self); row++)
        if (!row->omission)
            withdraw(self, row);
    for (Move *row = self->moves; row < end_of(self); row++)
        if (row->goods->report && row->omission != OMIT_LATE)
            correct(self, row);
    for (Move *row = self->moves; row < end_of(self); row++)
        if (row->goods->report)
            share_fate(self, row);
    self->related = NULL;
}
