/* The hospital: its groups and cases, and repairs. */
#include "engine/hospital/hospital.h"
#include "api/api.h"
#include "engine/hospital/groups.h"
#include "engine/hospital/repair.h"
#include "format/json/values.h"
#include "ops/record.h"

enum { MOST_GROUPS = 500 };

static json_t *list_groups(Tx *tx, Request *request)
{
    Strs flows = caller_flows(tx, &request->caller, request_argument(request, "flow"));
    return json_pack("{so}", "items", groups_list(tx, request->hub->config, &flows, MOST_GROUPS));
}

static json_t *list_cases(Tx *tx, Request *request)
{
    const char *flow = request_need_flow(tx, request), *detail = request_argument(request, "detail");
    CaseGroup group = {flow, request_need(request, "code", NULL), detail ? detail : ""};
    Page page = request_page(request);
    Ints ids = groups_cases(tx, &group, page_key(&page, 0, 0), page_rows(&page));
    return page_json(&page, hospital_cases(tx, &ids), "id", NULL);
}

static json_t *show_case(Tx *tx, Request *request)
{
    return hospital_show(tx, request_reach(tx, request, TRACE_CASE));
}

typedef struct {
    Repair how;
    const json_t *listed;
    CaseGroup group;
    Ints ids;
    int64_t n_left; /* Of the group's cases. */
} Choice;

static void choose(Tx *tx, Request *request)
{
    Choice *choice = request->state;
    if (!choice->listed) {
        caller_flows(tx, &request->caller, choice->group.flow);
        choice->ids = groups_cases(tx, &choice->group, 0, INT32_MAX);
        if (choice->how == REPAIR_RETRY)
            choice->n_left = repair_spare_overridable(tx, &choice->ids);
    }
    EACH_IN (id, choice->listed) {
        caller_reach(tx, &request->caller, TRACE_CASE, json_integer_value(id));
        list_add(request->arena, &choice->ids, json_integer_value(id));
    }
}

static void repair(Request *request, Repair how)
{
    Choice *choice = request->state = arena_make(request->arena, Choice, 1);
    CaseGroup *group = &choice->group;
    choice->how = how;
    group->detail = "";
    if (!request_unpack(request, "{s?o s?s s?s s?s}", "ids", &choice->listed, "flow", &group->flow, "code",
                        &group->code, "detail", &group->detail))
        return;
    if (choice->listed ? !json_is_array(choice->listed) || group->flow || group->code
                       : !group->flow || !group->code)
        request_refuse(request, MHD_HTTP_BAD_REQUEST,
                       "Name the cases by a list of `ids`, or by `flow` and `code`.");
    else if (how == REPAIR_GIVE && group->code && !g_str_equal(group->code, CODE_NOT_YOURS))
        request_refuse(request, MHD_HTTP_BAD_REQUEST,
                       "Only cases with the code " CODE_NOT_YOURS " can be given.");
    else
        request_answer_from_store(request, choose);
    if (request->status)
        return;

    g_autoptr(GError) error = NULL;
    int64_t count;
    if (repair_cases(request->hub, how, &choice->ids, request->caller.name, &count, &error))
        request_answer(request, MHD_HTTP_OK,
                       json_pack("{sI sI}", "count", (json_int_t)count, "left", (json_int_t)choice->n_left));
    else
        request_fail(request, error);
}

static void retry(Request *request)
{
    repair(request, REPAIR_RETRY);
}

static void discard(Request *request)
{
    repair(request, REPAIR_DISCARD);
}

static void give(Request *request)
{
    repair(request, REPAIR_GIVE);
}

static void admit_edit(Request *request)
{
    request_id(request, 0);
    request->max_body = config_max_file(request->hub->config);
}

static void store_edit(Tx *tx, void *arg)
{
    Request *request = arg;
    int64_t id = request_reach(tx, request, TRACE_CASE);
    if (draft_size(request->body) == 0)
        tx_fail(tx, ERROR_REQUEST, "the body is empty; to give a case up, discard it");
    repair_edit_in(tx, id, request->body, request->caller.name, NULL);
}

static void answer_edit(Request *request)
{
    request_conclude(request, NULL);
}

static void read_record(Tx *tx, Request *request)
{
    int64_t id = request_reach(tx, request, TRACE_CASE);
    CaseRecord *record = request->state = arena_make(request->arena, CaseRecord, 1);
    *record = record_read(tx, request->flow, id);
}

static json_t *show_record(Tx *tx, Request *request)
{
    read_record(tx, request);
    return tx_failed(tx) ? NULL : record_to_json(request->state, request->arena);
}

static void save_record(Request *request)
{
    json_int_t version;
    const char *text = NULL;
    const json_t *cells = NULL;
    if (!request_unpack(request, "{sI s?s s?o}", "version", &version, "text", &text, "cells", &cells))
        return;
    if (cells ? text || !json_is_array(cells) : !text)
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "Give either the whole `text`, or a list of `cells`.");
    else
        request_answer_from_store(request, read_record);
    if (request->status)
        return;

    g_autoptr(GError) error = NULL;
    if (record_save(request->hub, request->state, &(RecordEdit){version, str_of(text), cells},
                    request->caller.name, &error))
        answer_edit(request);
    else if (error_is(error, ERROR_STALE))
        request_refuse(request, MHD_HTTP_CONFLICT, "%s", error->message);
    else
        request_fail(request, error);
}

const Route *const hospital_routes[] = {
    &(const Route){"GET", API "/cases", READERS, .read = list_cases},
    &(const Route){"GET", API "/cases/groups", READERS, .read = list_groups},
    &(const Route){"POST", API "/cases/retry", OPERATORS, .handle = retry, .max_body = MAX_FORM},
    &(const Route){"POST", API "/cases/discard", OPERATORS, .handle = discard, .max_body = MAX_FORM},
    &(const Route){"POST", API "/cases/give", OPERATORS, .handle = give, .max_body = MAX_FORM},
    &(const Route){"GET", API "/cases/*", READERS, .read = show_case},
    &(const Route){"PUT", API "/cases/*/body", OPERATORS, admit_edit, store_edit, answer_edit},
    &(const Route){"GET", API "/cases/*/record", READERS, .read = show_record},
    &(const Route){"PUT", API "/cases/*/record", OPERATORS, .handle = save_record,
                   .max_body = 4 * (int64_t)MAX_EDITED},
    NULL,
};
