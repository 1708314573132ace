#include "ops/arrival_report.h"

#include "engine/trace/browse.h"
#include "engine/trace/item.h"
#include "format/json/values.h"

static void report_outcome(const Outcome *outcome, void *text)
{
    static const char *const words[] = {
        "not processed yet", "held behind an earlier one", "refused", "accepted", "set aside", "discarded"};
    string_append_visible(text, outcome->key.n > 0 ? outcome->key : STR("The file"));
    g_string_append_printf(text, ": %s", words[outcome->state]);
    if (outcome->note && outcome->state != MESSAGE_HOSPITAL)
        string_append_visible(g_string_append(text, ". "), str_of(outcome->note));
    g_string_append_c(text, '\n');
    for (size_t i = 0; i < outcome->problems.n; i++)
        problem_describe(&outcome->problems.items[i], g_string_append(text, "  "));
}

Str arrival_report_text(Tx *tx, const Flow *flow, int64_t id)
{
    Work work = flow_work(flow, tx);
    GString *text = arena_string(work.arena);
    TraceItem item = trace_item(tx, TRACE_ARRIVAL, id);
    if (!item.flow)
        return STR("");
    /* A report from the messages that are left would pass for the whole. */
    if (!item.body)
        return STR("The file and its report have been removed, because of their age.\n");
    json_auto_t *counts = browse_counts(tx, flow->name, id, BROWSE_AS_SENDER, 1);
    if (json_number_at(counts, "waiting") > 0)
        return STR("It has been received, and is still being processed.\n");

    Arrival arrival = {.id = id, .name = item.name, .received = item.received, .partner = item.partner};
    if (flow->kind->outputs.report)
        flow->kind->outputs.report(&work, &arrival, text);
    if (text->len == 0) {
        string_append_visible(text, str_of(arrival.name));
        g_string_append_printf(text, ", received %s\n\n", clock_iso(arrival.received, work.arena));
        work_visit_outcomes(&work, id, report_outcome, text);
    }
    return str_of_string(text);
}
