/* Plain words: the report that a sender gets, and how a house stands. */
#include "flow/air/hub/hub.h"

#include "base/clock.h"
#include "flow/air/hub/act.h"
#include "flow/air/hub/stored.h"

#include <inttypes.h>

/* The sender's report */

typedef struct {
    const char *heading;
    int64_t n;
    GString *text;
} Section;

typedef struct {
    Section refused, incomplete, complete;
    int64_t refused_houses;
} Report;

static bool read_house_key(Str text, HouseKey *key)
{
    Str master = str_cut(&text, '_');
    return key_parse(master, text, key);
}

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

static void add_outcome(const Outcome *outcome, void *user)
{
    Report *report = user;
    if (str_starts(outcome->key, STR(REPLY_KEY_START)) || str_equal(outcome->context, ACT_CONTEXT))
        return;

    Section *section = section_for(report, outcome);
    section->n++;
    HouseKey key;
    if (read_house_key(outcome->key, &key)) {
        report->refused_houses += section == &report->refused;
        g_string_append_printf(section->text, "  House %s of master %.*s\n", key_house(&key).p,
                               STR_ARG(key_master(&key)));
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

    /* An airline wants no answer to its reply, nor an operator to an act. */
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

/* How a house stands */

static void append_sending(GString *text, const StoredHouse *stored, Parts lacking, Arena *arena)
{
    /* The job has yet to look at a record that came after it stopped. */
    bool outdated = stored->verdict.stopped && stored->verdict.stopped != stored->message;
    bool sent = stored->fhl.body.n > 0;
    if (stored->cancelled)
        g_string_append(text, "; cancelled.");
    else if (house_is_from_fhl(&stored->house))
        g_string_append(text, " as an FHL; not sent on.");
    else if (lacking)
        g_string_append_printf(text, "; lacks %s; %s.", parts_describe(lacking, arena),
                               sent ? "gets no new FHL" : "not sent");
    else if (stored->waiting && !sent)
        g_string_append(text, "; complete now that `required_parties` has changed; not sent yet, until a hub "
                              "has run with that setting.");
    else if (stored->verdict.stopped && !outdated)
        g_string_append_printf(text, "; complete, but fits no FHL; %s.",
                               sent ? "gets no new one" : "not sent");
    else if (!sent)
        g_string_append(text, "; complete; not sent yet, until its master goes quiet.");
    else
        g_string_append(text, "; complete.");

    if (sent)
        g_string_append_printf(text, " Its last FHL was queued %s as %s.", clock_iso(stored->fhl.time, arena),
                               stored->fhl.name);
    if (*stored->verdict.remark && !outdated)
        g_string_append_printf(text, " %s", stored->verdict.remark);
}

const char *air_describe(Work *work, Str key)
{
    StoredHouses found = stored_by_keys(work, &(Strs){&key, 1});
    if (found.n == 0)
        return NULL;

    const StoredHouse *stored = &found.items[0];
    const AirSettings *settings = work->settings;
    GString *text = arena_string(work->arena);
    g_string_printf(text, "Received %s", clock_iso(stored->received, work->arena));
    append_sending(text, stored, house_lacks(&stored->house, settings->rules.required), work->arena);

    const StoredReply *reply = &stored->reply;
    if (reply->arrival)
        g_string_append_printf(text, " The airline %s %s%s%s.",
                               reply->rejected ? "rejected it (FNA)" : "received it (FMA)",
                               clock_iso(reply->time, work->arena), *reply->text ? ": " : "", reply->text);
    return text->str;
}
