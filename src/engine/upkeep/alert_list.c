#include "engine/upkeep/alert_list.h"

#include "base/shape.h"
#include "format/json/values.h"

enum { IN_A_SUMMARY = 50, MOST_COUNTED = 100000 };

#define ALERTS "SELECT id, flow, subject, text, raised, ended FROM alerts "

static json_t *alerts_json(Rows rows, Arena *arena)
{
    json_t *list = json_array();
    const char *flow, *subject, *text;
    for (int64_t id, raised, ended; rows_next(&rows, &id, &flow, &subject, &text, &raised, &ended);) {
        Str about = str_of(subject), kind = str_cut(&about, ' ');
        json_array_append_new(list, json_pack("{sI ss ss% ss% ss so so}", "id", (json_int_t)id, "flow", flow,
                                              "kind", kind.p, kind.n, "about", about.n ? about.p : "",
                                              about.n, "text", text, "raised", json_time(raised, arena),
                                              "ended", json_time(ended, arena)));
    }
    return list;
}

int64_t alerts_count_open(Tx *tx, const char *flow)
{
    return db_number(
        tx, "SELECT COUNT(*) FROM (SELECT 1 FROM alerts WHERE flow = :flow AND ended IS NULL LIMIT :n) c",
        flow, PARAM(n, MOST_COUNTED));
}

/* A flow may raise thousands of its own, which must not hide the engine's. */
json_t *alerts_summary(Tx *tx, const Strs *flows)
{
    Ints ids = {0};
    int64_t count = 0;
    for (size_t i = 0; i < flows->n; i++) {
        for (const char *const *kind =
                 CHOICES("endpoint", "backlog", "overdue", "disk", "node", "job", "setting");
             *kind; kind++) {
            Rows rows =
                db_query(tx,
                         "SELECT id FROM alerts WHERE flow = :flow AND ended IS NULL AND subject >= :kind "
                         "AND subject < :kind || '!' ORDER BY subject LIMIT :n",
                         PARAM(flow, flows->items[i]), PARAM(kind, *kind), PARAM(n, IN_A_SUMMARY));
            for (int64_t id; rows_next(&rows, &id);)
                list_add(tx_arena(tx), &ids, id);
        }
        count += alerts_count_open(tx, flows->items[i].p);
    }
    Ints newest = page_newest_ids(tx, &(Page){"", IN_A_SUMMARY}, flows,
                                  NEWEST_OF_FLOW("alerts", "ended IS NULL AND"), NULL);
    Rows rows =
        db_query(tx, ALERTS "WHERE id IN :first OR id IN :rest ORDER BY id IN :first DESC, id DESC LIMIT :n",
                 PARAM(first, db_ints(&ids)), PARAM(rest, db_ints(&newest)), PARAM(n, IN_A_SUMMARY));
    return json_pack("{so sI}", "alerts", alerts_json(rows, tx_arena(tx)), "open_alerts", (json_int_t)count);
}

json_t *alerts_list(Tx *tx, const Strs *flows, bool only_open, const Page *page)
{
    Ints ids = page_newest_ids(
        tx, page, flows,
        only_open ? NEWEST_OF_FLOW("alerts", "ended IS NULL AND") : NEWEST_OF_FLOW("alerts", ""), NULL);
    Rows rows = db_query(tx, ALERTS "WHERE id IN :ids ORDER BY id DESC", db_ints(&ids));
    return page_json(page, alerts_json(rows, tx_arena(tx)), "id", NULL);
}
