/* Finds what crashes the program. A kill from outside looks the same, so it takes evidence.
 *
 *  1. After an unclean stop, all that a flow can have had in hand is suspect. Each suspect runs singly.
 *  2. One that was running at the next stop gets a trial: it runs while no other flow in the process does,
 *     and not before the hub has run for a second.
 *  3. Only a stop during its trial sets it aside.
 *
 * A stop leaves no time to write. So an item's `crashes` is raised before it runs, and lowered afterwards. */
#pragma once

#include "store/db.h"

typedef struct Flow Flow;
typedef struct Task Task;

/* Lets a process's flows work side by side, or one by itself. */
typedef struct TrialGate TrialGate;

TrialGate *trial_gate_new(Arena *arena);

/* Neither waits: if it returns false, ask again shortly. Otherwise trial_gate_leave must follow. */
bool trial_gate_enter(TrialGate *gate);
bool trial_gate_enter_alone(TrialGate *gate);
void trial_gate_leave(TrialGate *gate);

/* Marks as suspects all that a node can have had in hand when it stopped. */
void trial_accuse(Tx *tx, const Flow *flow);

/* Whether the task's runner must have entered the gate alone. */
bool trial_is_due(const Task *task);

/* Runs a task whose item has `crashes`, or sets it aside. */
bool trial_run(const Task *task, GError **error);
