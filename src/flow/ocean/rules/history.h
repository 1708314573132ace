/* One container's history: which of all the rows that name it stand, and in what order. */
#pragma once

#include "flow/ocean/rules/unapplied.h"
#include "flow/ocean/rules/world.h"

/* Why a row is left out. The last two are never listed. */
typedef enum {
    OMIT_NOTHING,
    OMIT_LATE, /* It came after the seal, and lies before it or amends a move that does. */
    OMIT_CANCELLED,
    OMIT_REPLACED,
    OMIT_RETRACTED,
    OMIT_REPEAT,
    OMIT_NO_REPORT, /* It corrects a report that has not come. */
    OMIT_NOT_DUE,
    OMIT_NO_MOVE,      /* It is a cancellation that has found no move. */
    OMIT_NOT_YOURS,    /* It would change another's move. */
    OMIT_CANCELLATION, /* It is no move, and has done its work. */
    OMIT_PUT_ASIDE,    /* It is in `repeats`, and gets its reason later. */
} Omission;

/* One thread's, for one container after another. */
typedef struct {
    Move *moves;
    size_t n;

    int64_t repeat_within, as_of;
    bool explains; /* Whether `left_out` is to have all such rows, and not only the late. */

    GArray *left_out;  /* Of Move. */
    GArray *unapplied; /* Of Unapplied. */
    int64_t next_move; /* The time of the first that waits; or 0. */

    /* NULL unless the world has partners. */
    Arena *arena;
    GArray *trespasses; /* Of Trespass. */
    GArray *repeats;    /* Of Trespass: this container's, which are none if their moves stand. */

    struct RelatedRows *related; /* While history_amend or owners_judge runs. */
} History;

/* Leaves in `moves` those that stand, in order. */
void history_settle(History *self);

/* For that: sets the omission of each row that is late, or that another row or fact takes back. The rows are
 * in the order of their times. */
void history_amend(History *self);

/* Whether the row was in the figures that were sealed up to `seal`. A discharge is sealed with its load. */
bool history_was_sealed(const History *self, const Move *row, int64_t seal);

void history_leave_out(History *self, Move move, Omission omission);

/* Whether two like rows of a history are of two legs, as when a barge takes a box to another terminal of the
 * port and later on from there. A discharge and a load at that terminal tell it. */
bool moves_are_of_two_legs(const Move *first, const Move *later);

/* Whether they could be one move, but for their times. */
static inline bool moves_are_alike(const Move *a, const Move *b)
{
    return a->kind == b->kind && a->where->lane == b->where->lane &&
           partners_are_equal(a->goods->owner, b->goods->owner);
}

static inline bool moves_say_the_same(const Move *a, const Move *b)
{
    return a->kind == b->kind && a->time == b->time && a->where->hash == b->where->hash &&
           a->goods->hash == b->goods->hash && a->goods->cancelled == b->goods->cancelled;
}

/* Whether an operator has given its sender the move, with this row or with its report. */
static inline bool move_is_given(const Move *move)
{
    const Report *report = move->goods->report;
    return move->goods->source->rights == RIGHTS_GIVEN ||
           (report && report->fact->source->rights == RIGHTS_GIVEN);
}

/* When its sender issued it, by the sender's clock; or 0. */
static inline int64_t move_issued(const Move *move)
{
    return move->goods->report ? move->goods->report->issued.seconds : move->goods->changed_at;
}

/* Keeps in *next the earliest of the times at which the outcome changes with no new fact. */
static inline void note_waiting(int64_t *next, int64_t time)
{
    if (!*next || time < *next)
        *next = time;
}
