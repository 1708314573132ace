/* A flow's cases in the hospital: those that its job opens, and what it may learn of any. */
#pragma once

#include "engine/flow/work.h"

/* Opens a hospital case for something that a job cannot do, in place of any that a job opened for that key.
 * Takes the arrival, key, context, body, problems and references. A retry runs it like any message, and reads
 * it by the side of its `origin.partner`. No partner is shown it. */
void work_open_case(Work *work, const Message *message);

/* Adds a case to an arrival, for a part of one of its messages that is refused while the rest counts. Takes
 * what work_open_case does, but the case is its sender's like any other. Returns its id. */
int64_t work_add_case(Work *work, const Message *message);

/* Closes what work_open_case opened for `key`. */
void work_close_case(Work *work, Str key, const char *reason);

/* Queues the cases of `key` again, since what they waited for has come. That applies nothing anyway. */
void work_retry_cases(Work *work, Str key);

typedef struct {
    int64_t id;
    Str key;
    const char *code, *cause; /* NULL for a message that is only held behind a case. */
    bool by_job;              /* work_open_case made it. */
    const char *partner;      /* Whose it is; or OWNER_US. */
} CaseSummary;

typedef LIST_OF(CaseSummary) CaseSummaries;

/* The first cases and held messages that have these keys, by key and then in their order. */
CaseSummaries work_cases_in(Work *work, KeyRange keys, int64_t most);

/* The ids of the flow's latest cases, latest first. */
Ints work_latest_cases(Work *work, int64_t most);

int64_t work_count_cases(Work *work);

/* The cases with these ids, as the API lists them. */
json_t *work_cases_to_json(Work *work, const Ints *ids);
