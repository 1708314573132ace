/* The flow in a hub.
 *
 * 1. Messages only store facts. The job reconciles all of them afresh, as the command does.   apply.c, run.c
 * 2. The outcome is kept as entries, and the job writes those whose digests differ.  changes.c
 * 3. An entry is written in one transaction with its history and its news for `to`. So a run
 *    that is cut short needs no undoing: the next finds what is left.                           run.c
 * 4. A leg is sealed in one transaction with the counts that replace it.                        seal.c
 * 5. A replay or a repair ranks where its arrival first did, and replaces no later fact.         fact_store.c
 * 6. A fact that cannot take effect is a case, until it can.                                     cases.c
 * 7. An upgrade by itself sends nothing. What it changes leaves with the next news.              outbox.c
 * 8. A partner's row never changes another's record. It is a case, and the rest of its file counts.
 * ownership.c */
#pragma once

#include "flow/ocean/ocean.h"
#include "flow/ocean/rules/reconcile.h"

typedef struct {
    int64_t quiet, seal_after;
    OceanRules rules;
} OceanSettings;

/* The job's marks, as alerts name them. */
#define NEW_FACTS STR("the ocean figures")
#define PASSING_TIME STR("moves that wait for their time")

/* The note of a message that only brings problems, which it has as JSON. */
#define PROBLEMS_NOTE "problems"

/* The note of a message that lists containers which were passed over, one a line. It has the reason. */
#define PASSED_OVER_NOTE "passed"

/* The note of a message that is a file for `to`, which no side took. It has the file's name. */
#define OUTPUT_NOTE "output"

void ocean_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems);
void ocean_prepare(const void *settings, Message *message, Arena *arena);
void ocean_apply(Work *work, Message *const *messages, size_t n);
void *ocean_compute(Work *work, Mark *marks, size_t n);
void ocean_publish(Work *work, const void *data);
const char *ocean_describe(Work *work, Str reference);

/* Of a call or a delta; or of a container's latest move that counts. */
const char *ocean_owner(Work *work, Str reference);

/* The flow's state is the run that its job has yet to write in full. */
void *ocean_open_state(const void *settings, Arena *arena);

/* Facts as they are stored. */
typedef struct {
    FactKind kind;
    const char *key; /* NULL for a block of moves. */
    int64_t line, newest;
    Str rows; /* With tabs: the line, and then the values. */

    /* For a partner's, and unless a fact with its key is stored already. */
    const char *owner;
    SenderRights rights;
} FactRows;

typedef LIST_OF(FactRows) FactRowsList;

extern const struct Route *const ocean_routes[];
