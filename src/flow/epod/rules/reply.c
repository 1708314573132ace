#include "flow/epod/rules/reply.h"

#include "format/xml/write.h"

#include <inttypes.h>

static void open_element(GString *out, const char *name)
{
    g_string_append_c(g_string_append(g_string_append_c(out, '<'), name), '>');
}

void reply_element(GString *out, const char *name, const char *text)
{
    open_element(out, name);
    xml_append_text(out, str_of(text));
    xml_append_end(out, NULL, name);
}

static Str envelope(const DeviceRequest *request, const char *result, Str content, Arena *arena)
{
    GString *out = arena_string(arena);
    g_string_append(g_string_append_c(out, '<'), ask_answer_name(request->kind));
    xml_append_attribute(out, NULL, "ID", str_of(request->id));
    reply_element(g_string_append_c(out, '>'), "RESULT", result);
    string_append(out, content);
    xml_append_end(out, NULL, ask_answer_name(request->kind));
    return str_of_string(out);
}

Str reply_ack(const DeviceRequest *request, Str content, Arena *arena)
{
    return envelope(request, "ACK", content, arena);
}

Str reply_nak(const DeviceRequest *request, Nak code, const char *text, Arena *arena)
{
    static const char *const codes[] = {"AUTH", "NOT_FOUND", "BAD_REQUEST", "RETRY"};
    GString *shown = arena_string(arena), *error = arena_string(arena);
    string_append_visible(shown, str_of(text));
    g_string_printf(error, "<ERROR CODE=\"%s\">", codes[code]);
    xml_append_text(error, str_of_string(shown));
    return envelope(request, "NAK", str_of_string(g_string_append(error, "</ERROR>")), arena);
}

int64_t device_cursor(const char *last_update, const Load *load)
{
    int64_t cursor = stamp_parse(last_update);
    return cursor <= load->plan->stamp ? cursor : 0;
}

static void open_record(GString *out, const Plan *plan, bool in_full)
{
    const PlanLevel *level = &plan_levels[plan->level];
    open_element(out, level->element);
    for (size_t i = 0; level->fields[i].element && (in_full || i == PLAN_KEY); i++)
        if (*plan->values[i] || !level->fields[i].only_if_given)
            reply_element(out, level->fields[i].element, plan->values[i]);
}

static void close_record(GString *out, const Plan *plan, bool in_full, int64_t cursor)
{
    const char *list = plan->children.n > 0 ? plan_levels[plan->children.items[0]->level].list_element : NULL;
    if (list)
        open_element(out, list);
    for (size_t i = 0; i < plan->children.n; i++) {
        const Plan *child = plan->children.items[i];
        open_record(out, child, in_full || child->stamp > cursor);
        close_record(out, child, in_full || child->stamp > cursor, cursor);
    }
    if (list)
        xml_append_end(out, NULL, list);
    xml_append_end(out, NULL, plan_levels[plan->level].element);
}

void reply_job(GString *out, const Job *job, int64_t cursor, Arena *arena)
{
    open_record(out, job->plan, job->plan->stamp > cursor);
    reply_element(out, "EPL_STATUS", (const char[]){(char)job->status, '\0'});
    if (job->status == CANCELLED && job->result)
        reply_element(out, "FAILED", "Y");
    if (job->attempt > 1)
        reply_element(out, "ATTEMPT", arena_printf(arena, "%" PRId64, job->attempt));
    reply_element(out, "EPL_LAST_CHANGED", stamp_text(plan_last_changed(job->plan), arena));
    close_record(out, job->plan, job->plan->stamp > cursor, cursor);
}

void reply_load(GString *out, const Load *load, const Jobs *jobs, int64_t cursor, Arena *arena)
{
    open_record(out, load->plan, true);
    reply_element(out, "EPL_LAST_CHANGED", stamp_text(load->plan->stamp, arena));
    open_element(out, plan_levels[LEVEL_JOB].list_element);
    for (size_t i = 0; i < jobs->n; i++)
        reply_job(out, jobs->items[i], cursor, arena);
    xml_append_end(out, NULL, plan_levels[LEVEL_JOB].list_element);
    close_record(out, load->plan, true, cursor);
}

void reply_heading(GString *out, const Plan *load, bool only_key)
{
    open_record(out, load, !only_key);
    xml_append_end(out, NULL, plan_levels[LEVEL_LOAD].element);
}
