/* COARRI messages, in the order in which they were issued, and which of them correct which. Each partner has
 * its own numbers. Only a correction whose sender has no such report can be about another's. */
#pragma once

#include "flow/ocean/rules/ledger.h"

/* Messages that tie in all else are taken in this order. */
typedef enum {
    REPORT_UNKNOWN_FUNCTION,
    REPORT_REPEATS,
    REPORT_OPENS,
    REPORT_ADDS,
    REPORT_CHANGES,
    REPORT_REPLACES,
    REPORT_CANCELS,
} ReportFunction;

/* From BGM's code. */
ReportFunction report_function(Str code);

/* One message. A thread is a report and all the messages that add to it or correct it. */
struct Report {
    const Fact *fact;
    ReportFunction function;
    bool has_reference; /* RFF ACW. */
    Moment issued;
    int64_t sent;
    size_t order; /* Among all, by issue. */

    Report *thread;          /* Its first message. */
    Report *addition;        /* The one addition to the thread that this is, or corrects; or NULL. */
    bool has_original;       /* On a thread's first message: the report itself has come. */
    const Report *voider;    /* The first later message that cancels or replaces all of it; or NULL. */
    const Report *forbidden; /* Another sender's report, which it names and may not correct; or NULL. */
    Report *copy;            /* The next with its id, from another sender; or NULL. */
};

typedef struct {
    LIST_OF(Report *) all; /* By issue. */
    GHashTable *by_id;
} Reports;

/* The result does not depend on the order of the ledger's reports. */
Reports reports_load(const Ledger *ledger, Arena *arena);

/* The one with this id that facts from `source` mean; or NULL. */
const Report *reports_find(const Reports *self, const char *id, const FactSource *source);

/* Whether it corrects a report that has not come. */
static inline bool report_lacks_original(const Report *report)
{
    return !report->thread->has_original;
}

/* Whether it cancels or replaces all that came before it, whichever containers it names. */
bool report_is_sweeping(const Report *report);

/* Whether `correction` is about the report that `other` belongs to. */
static inline bool report_covers(const Report *correction, const Report *other)
{
    return other && other != correction && other->thread == correction->thread &&
           (!correction->addition || other->addition == correction->addition);
}
