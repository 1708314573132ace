#include "engine/hospital/groups.h"

#include "engine/hospital/hospital.h"
#include "engine/process/queue.h"
#include "format/json/values.h"
#include "store/page.h"

typedef struct {
    CaseGroup group;
    int64_t count, oldest;
} Tally;

typedef LIST_OF(Tally) Tallies;

static bool is_of_deliveries(const CaseGroup *group)
{
    return g_str_equal(group->code, DELIVERY_REFUSED);
}

static void add_tallies(Tallies *tallies, const char *flow, Rows rows, Arena *arena)
{
    for (Tally tally = {{flow}};
         rows_next(&rows, &tally.group.code, &tally.group.detail, &tally.count, &tally.oldest);)
        if (tally.count > 0)
            list_add(arena, tallies, tally);
}

static int largest_first(const void *a, const void *b)
{
    const Tally *x = a, *y = b;
    if (x->count != y->count)
        return x->count > y->count ? -1 : 1;
    return x->oldest < y->oldest ? -1 : x->oldest > y->oldest;
}

/* The code table whose lack of a value is the problem of a group's oldest case; or NULL. */
static const char *table_lacking(Tx *tx, const Flow *flow, const Tally *tally, const Problem *problem)
{
    const Reading *reading = problem ? hospital_reading(tx, flow, tally->oldest) : NULL;
    return reading ? code_tables_missed(reading->tables, problem) : NULL;
}

/* Whether all of a group's cases are this partner's. */
static bool is_all_of(Tx *tx, const CaseGroup *group, const char *partner)
{
    if (is_of_deliveries(group))
        return !db_number(tx,
                          "SELECT id FROM deliveries d WHERE flow = :flow AND state = 'hospital' "
                          "AND (SELECT partner FROM endpoints WHERE id = d.endpoint) <> :partner LIMIT 1",
                          group->flow, partner);
    return !db_number(tx,
                      "SELECT id FROM messages WHERE flow = :flow AND " IS_A_CASE " AND code = :code "
                      "AND detail = :detail AND partner <> :partner ORDER BY detail, id LIMIT 1",
                      group->flow, group->code, group->detail, partner);
}

static json_t *group_json(Tx *tx, const Config *config, const Tally *tally)
{
    const CaseGroup *group = &tally->group;
    Rows rows =
        db_query(tx,
                 "SELECT changed, note, problems, consent, partner FROM messages WHERE id = :id "
                 "UNION ALL SELECT changed, note, NULL, 0, "
                 "(SELECT partner FROM endpoints WHERE id = d.endpoint) FROM deliveries d WHERE id = :id",
                 PARAM(id, tally->oldest));
    int64_t since = 0;
    const char *cause = NULL, *partner = NULL;
    Str stored = {0};
    bool overridable = false;
    rows_next(&rows, &since, &cause, &stored, &overridable, &partner);
    bool has_one_partner = str_of(partner).n > 0 && is_all_of(tx, group, partner);
    Problems problems = {.arena = tx_arena(tx)};
    problems_from_json(&problems, stored);
    const char *table =
        table_lacking(tx, config_flow(config, group->flow), tally, problems_first_error(&problems));
    return json_pack("{ss ss? ss ss ss sI so ss? ss? sb}", "flow", group->flow, "partner",
                     has_one_partner ? partner : NULL, "code", group->code, "detail", group->detail, "title",
                     problem_title(group->code, group->detail, tx_arena(tx)), "count",
                     (json_int_t)tally->count, "since", json_time(since, tx_arena(tx)), "cause", cause,
                     "table", table, "overridable", overridable);
}

json_t *groups_list(Tx *tx, const Config *config, const Strs *flows, size_t most)
{
    Tallies tallies = {0};
    for (size_t i = 0; i < flows->n; i++) {
        const char *flow = flows->items[i].p;
        add_tallies(&tallies, flow,
                    db_query(tx,
                             "SELECT code, detail, COUNT(*), MIN(id) FROM messages WHERE flow = :flow "
                             "AND " IS_A_CASE " GROUP BY code, detail ORDER BY 3 DESC, 4 LIMIT :n",
                             flow, PARAM(n, most)),
                    tx_arena(tx));
        add_tallies(&tallies, flow,
                    db_query(tx,
                             "SELECT '" DELIVERY_REFUSED
                             "', '', COUNT(*), MIN(unindexed(id)) FROM deliveries "
                             "WHERE flow = :flow AND state = 'hospital'",
                             flow),
                    tx_arena(tx));
    }
    list_sort(&tallies, largest_first);
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(tallies.n, most); i++)
        json_array_append_new(list, group_json(tx, config, &tallies.items[i]));
    return list;
}

Ints groups_cases(Tx *tx, const CaseGroup *group, int64_t after, int64_t most)
{
    Rows rows =
        is_of_deliveries(group)
            ? db_query(tx,
                       "SELECT id FROM deliveries WHERE flow = :flow AND " IDS_ABOVE(
                           "state", "'hospital'", ":after") " ORDER BY state, id LIMIT :n",
                       group->flow, after, PARAM(n, most))
            : db_query(tx,
                       "SELECT id FROM messages WHERE flow = :flow AND " IS_A_CASE " AND code = :code "
                       "AND " IDS_ABOVE("detail", ":detail", ":after") " ORDER BY detail, id LIMIT :n",
                       group->flow, group->code, group->detail, after, PARAM(n, most));
    return rows_numbers(rows, tx_arena(tx));
}
