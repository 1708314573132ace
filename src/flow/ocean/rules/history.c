#include "flow/ocean/rules/history.h"

#include "flow/ocean/rules/owners.h"

static size_t issue_order(const Move *move)
{
    return move->goods->report ? move->goods->report->order + 1 : 0;
}

/* What a move says decides before where it stands does, so that shuffling changes nothing. */
static int by_time(const void *a, const void *b)
{
    const Move *x = a, *y = b;
    RETURN_UNLESS_EQUAL(x->time, y->time);
    RETURN_UNLESS_EQUAL(x->kind, y->kind);
    RETURN_UNLESS_EQUAL(x->whole_day, y->whole_day);
    RETURN_UNLESS_EQUAL(x->where->hash, y->where->hash);
    RETURN_UNLESS_EQUAL(x->goods->hash, y->goods->hash);
    RETURN_UNLESS_EQUAL(x->goods->source->floor, y->goods->source->floor);
    RETURN_UNLESS_EQUAL(issue_order(x), issue_order(y));
    int order = strcmp(x->goods->source->file, y->goods->source->file);
    RETURN_UNLESS_EQUAL(order, 0);
    RETURN_UNLESS_EQUAL(move_line(x), move_line(y));
    return 0;
}

static void put_in_order(Move *moves, size_t n)
{
    size_t sorted = 1;
    while (sorted < n && by_time(&moves[sorted - 1], &moves[sorted]) <= 0)
        sorted++;
    if (sorted < n)
        qsort(moves, n, sizeof *moves, by_time);
}

void history_leave_out(History *self, Move move, Omission omission)
{
    move.omission = omission;
    if (omission == OMIT_LATE || (self->explains && omission < OMIT_CANCELLATION))
        g_array_append_val(self->left_out, move);
}

/* Rows of a sheet that came before any seal, which most are, need nothing but merge_repeats. */
static bool needs_amending(const History *self)
{
    for (size_t i = 0; i < self->n; i++) {
        const MoveDetails *goods = self->moves[i].goods;
        if (goods->report || goods->event || goods->source->floor > 0)
            return true;
    }
    return false;
}

static void drop_omitted(History *self)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->n; i++) {
        if (self->moves[i].omission)
            history_leave_out(self, self->moves[i], self->moves[i].omission);
        else
            self->moves[kept++] = self->moves[i];
    }
    self->n = kept;
}

static int64_t change_rank(const Move *move)
{
    return move->goods->event ? 0 : move->goods->changed_at;
}

/* Of two rows of one move, whether the later in time stands. One that is sealed gives way to none. */
static bool outranks(const Move *later, const Move *standing)
{
    const Report *its = later->goods->report, *other = standing->goods->report;
    if (standing->time < later->goods->source->floor)
        return false;
    if (its && other)
        return its->order > other->order && (later->goods->source->floor == standing->goods->source->floor ||
                                             !moves_say_the_same(later, standing));
    return change_rank(later) > change_rank(standing);
}

static Omission omission_beside(const Move *row, const Move *standing)
{
    return moves_say_the_same(row, standing) || !move_issued(standing) ? OMIT_REPEAT : OMIT_REPLACED;
}

/* The rows of one move, as far as they have been seen. */
typedef struct {
    Move standing;        /* MOVE_NONE while all have been cancellations. */
    int64_t cancelled_at; /* 0 if none has. One with no time of issue stands for good. */
    int64_t issued;       /* The latest of the others' times of issue. */
} Merger;

static void merge(History *self, Merger *merger, const Move *row)
{
    if (row->goods->cancelled) {
        merger->cancelled_at = MAX(merger->cancelled_at, move_issued(row) ? move_issued(row) : INT64_MAX);
        return;
    }
    merger->issued = MAX(merger->issued, move_issued(row));
    if (merger->standing.kind == MOVE_NONE) {
        merger->standing = *row;
    } else if (outranks(row, &merger->standing)) {
        history_leave_out(self, merger->standing, omission_beside(&merger->standing, row));
        merger->standing = *row;
    } else {
        history_leave_out(self, *row, omission_beside(row, &merger->standing));
    }
}

bool moves_are_of_two_legs(const Move *first, const Move *later)
{
    if (first->where->site == later->where->site || first->whole_day || later->whole_day)
        return false;
    const Site *turn = (first->kind == LOAD ? later : first)->where->site;
    MoveKind opposite = first->kind == LOAD ? DISCHARGE : LOAD;
    for (const Move *between = first + 1; between < later; between++)
        if (between->kind == opposite && between->vessel == first->vessel && between->where->site == turn &&
            !between->goods->cancelled)
            return true;
    return false;
}

static void merge_repeats(History *self)
{
    const Move *end = self->moves + self->n;
    size_t kept = 0;
    for (Move *first = self->moves; first < end; first++) {
        if (first->kind == MOVE_NONE)
            continue;
        Merger merger = {0};
        merge(self, &merger, first);
        for (Move *other = first + 1; other < end && other->time - first->time <= self->repeat_within;
             other++) {
            if (!moves_are_alike(other, first) || moves_are_of_two_legs(first, other))
                continue;
            merge(self, &merger, other);
            other->kind = MOVE_NONE;
        }
        if (!merger.cancelled_at || merger.cancelled_at < merger.issued)
            self->moves[kept++] = merger.standing;
        else if (merger.standing.kind != MOVE_NONE)
            history_leave_out(self, merger.standing, OMIT_CANCELLED);
        else
            history_leave_out(self, *first, OMIT_NO_MOVE);
    }
    self->n = kept;
}

/* A move with a date alone ties with all of that day's in its pool. And a box is loaded before it is carried.
 */
static bool goes_before(const Move *other, const Move *dated)
{
    if (other->where->site->pool == dated->where->site->pool)
        return other->kind < dated->kind;
    return dated->kind == DISCHARGE && other->kind == LOAD && other->vessel == dated->vessel &&
           !other->whole_day;
}

/* Until now such moves have stood at the start of their days. */
static void place_whole_days(Move *moves, size_t n)
{
    for (size_t i = n; i-- > 0;) {
        if (!moves[i].whole_day)
            continue;
        Move dated = moves[i];
        size_t place = i;
        for (size_t j = i + 1; j < n && moves[j].time < dated.time + DAY_SECONDS; j++)
            place = goes_before(&moves[j], &dated) ? j : place;
        memmove(moves + i, moves + i + 1, (place - i) * sizeof *moves);
        moves[place] = dated;
    }
}

void history_settle(History *self)
{
    put_in_order(self->moves, self->n);
    bool is_mixed = self->trespasses && owners_are_mixed(self);
    if (is_mixed) {
        owners_judge(self);
        drop_omitted(self);
    }
    if (needs_amending(self)) {
        history_amend(self);
        drop_omitted(self);
    }
    merge_repeats(self);
    if (is_mixed)
        owners_settle_repeats(self);
    put_in_order(self->moves, self->n);
    while (self->n > 0 && self->moves[self->n - 1].time > self->as_of) {
        self->n--;
        note_waiting(&self->next_move, self->moves[self->n].time);
        history_leave_out(self, self->moves[self->n], OMIT_NOT_DUE);
    }
    place_whole_days(self->moves, self->n);
}
