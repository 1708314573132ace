/* A flow inside a transaction, and what it may ask of the engine there. */
#pragma once

#include "engine/flow/message.h"

const char *flow_name(const Flow *flow);

/* Of its kind's shape. */
const void *flow_settings(const Flow *flow);

typedef struct {
    const Flow *owner;
    const char *flow;     /* Its name, which belongs in the key of each of the kind's tables. */
    const void *settings; /* The flow's own. A message has its sender's. */
    Tx *tx;
    Arena *arena;
    int64_t now;
    GHashTable *handed_over; /* For work_send alone. */
} Work;

/* What its kind's `state.open` made, for this thread alone until it unlocks it. Do that before the hook
 * returns. */
void *work_lock_state(Work *work);
void work_unlock_state(Work *work);

/* The keys from `from` on, up to but not with `past`. */
typedef struct {
    Str from, past;
} KeyRange;

/* Whether any of the flow's messages has yet to run. */
bool work_has_waiting(Work *work);

/* Has the job look at `key` once it has been left alone for `quiet`. */
void work_mark(Work *work, Str key, int64_t quiet);

/* Has the job look at `key` within `delay`, however often it is marked meanwhile. */
void work_mark_within(Work *work, Str key, int64_t delay);

/* Has the job look at `key` after `delay`. That is a deadline, which `run` does not bring forward. */
void work_remind(Work *work, Str key, int64_t delay);

/* An alert stays up until it is ended. Raising it again changes only its text. While one whose subject starts
 * with "setting " is up, `run` exits 1. */
void work_raise_alert(Work *work, const char *subject, const char *text);
void work_end_alert(Work *work, const char *subject);

/* For report: how an arrival's messages ended. */

typedef struct {
    MessageState state;
    Str key;
    bool is_act;
    const char *note;
    Problems problems;
} Outcome;

/* Calls `visit` for each in order. A partner's problems are worded for it. An outcome lasts only for its
 * call. */
void work_visit_outcomes(Work *work, int64_t arrival, void (*visit)(const Outcome *outcome, void *user),
                         void *user);
