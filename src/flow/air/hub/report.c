/* The report that a sender gets. */
#include "base/clock.h"
#include "flow/air/hub/act.h"
#include "flow/air/hub/hub.h"

#include <inttypes.h>

typedef struct {
    const char *heading;
    int64_t n;
    GString *text;
} Section;

typedef struct {
    Section refused, incomplete, complete;
    int64_t refused_houses, refused_replies;
} Report;

static void append_problem(GString *text, const Problem *problem)
{
    g_string_append(text, problem->warning ? "    Warning" : "    Error");
    if (problem->line > 0)
        g_string_append_printf(text, " in line %" PRId64, problem->line);
    if (*problem->field)
        g_string_append_printf(text, ", %s", problem->field);
    if (*problem->value)
        g_string_append_printf(text, " \"%s\"", problem->value);
    g_string_append_printf(text, ": %s\n", problem->message);
}

static Section *section_for(Report *report, const Outcome *outcome)
{
    if (outcome->problems.errors > 0 || outcome->state != MESSAGE_DONE)
        return &report->refused;
    for (size_t i = 0; i < outcome->problems.n; i++)
        if (g_str_equal(outcome->problems.items[i].code, INCOMPLETE_HOUSE))
            return &report->incomplete;
    return &report->complete;
}

static bool is_not_allowed(const Outcome *outcome)
{
    const Problem *problem = problems_first_error(&outcome->problems);
    return problem && g_str_equal(problem->code, CODE_NOT_ALLOWED);
}

static void add_outcome(const Outcome *outcome, void *user)
{
    Report *report = user;
    bool is_reply = str_starts(outcome->key, STR(REPLY_KEY_START));
    if (outcome->is_act || (is_reply && !is_not_allowed(outcome)))
        return;

    Section *section = section_for(report, outcome);
    section->n++;
    HouseKey key;
    if (key_read(outcome->key, &key)) {
        report->refused_houses += section == &report->refused;
        g_string_append_printf(section->text, "  House %s of master %.*s\n", key_house(&key).p,
                               STR_ARG(key_master(&key)));
    } else if (is_reply) {
        report->refused_replies++;
        g_string_append(section->text, "  A reply\n");
    } else {
        g_string_append(section->text,
                        outcome->key.n > 0 ? "  A record of no known house\n" : "  The whole file\n");
    }
    for (size_t i = 0; i < outcome->problems.n; i++)
        append_problem(section->text, &outcome->problems.items[i]);
}

static void append_summary(GString *text, const Report *report)
{
    int64_t loaded = report->complete.n + report->incomplete.n;
    if (loaded == 0 && report->refused.n == report->refused_replies) {
        g_string_append_printf(text, "%" PRId64 " %s not accepted.\n", report->refused_replies,
                               report->refused_replies == 1 ? "reply was" : "replies were");
        return;
    }
    g_string_append_printf(text, "%" PRId64 " house%s loaded", loaded, plural(loaded));
    if (report->incomplete.n > 0)
        g_string_append_printf(text, ", %" PRId64 " of them incomplete", report->incomplete.n);
    g_string_append(text, ".");
    if (report->refused_houses > 0)
        g_string_append_printf(text, " %" PRId64 " house%s did not.", report->refused_houses,
                               plural(report->refused_houses));
    if (report->refused.n > 0)
        g_string_append_printf(text, " Please correct the errors below, and send %s.",
                               report->refused_houses > 0 ? "those houses again in full"
                                                          : "again what did not load");
    g_string_append_c(text, '\n');
}

void air_report(Work *work, const Arrival *arrival, GString *text)
{
    Report report = {
        .refused = {"Not loaded", .text = arena_string(work->arena)},
        .incomplete = {"Loaded, but incomplete", .text = arena_string(work->arena)},
        .complete = {"Loaded", .text = arena_string(work->arena)},
    };
    work_visit_outcomes(work, arrival->id, add_outcome, &report);

    /* An airline wants no answer to a reply that it may send, nor an operator to an act. */
    if (report.refused.n + report.incomplete.n + report.complete.n == 0)
        return;

    string_append_visible(text, str_of(arrival->name));
    g_string_append_printf(text, ", received %s\n\n", clock_iso(arrival->received, work->arena));
    append_summary(text, &report);
    const Section *sections[] = {&report.refused, &report.incomplete, &report.complete};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (sections[i]->n > 0)
            g_string_append_printf(text, "\n%s:\n%s", sections[i]->heading, sections[i]->text->str);
}
