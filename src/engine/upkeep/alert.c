#include "engine/upkeep/alert.h"

#include "base/clock.h"

void alert_raise(Tx *tx, const char *flow, const char *subject, const char *text)
{
    db_exec(tx,
            "INSERT INTO alerts (id, flow, subject, text, raised) VALUES (:id, :flow, :subject, :text, :now) "
            "ON CONFLICT (flow, subject) WHERE ended IS NULL DO UPDATE SET text = :text",
            PARAM(id, db_next_id(tx)), flow, subject, text, PARAM(now, clock_now()));
}

void alert_end(Tx *tx, const char *flow, const char *subject)
{
    db_exec(tx, "UPDATE alerts SET ended = :now WHERE flow = :flow AND subject = :subject AND ended IS NULL",
            PARAM(now, clock_now()), flow, subject);
}

bool alert_is_open(Tx *tx, const char *flow, const char *subject)
{
    return db_number(tx, "SELECT id FROM alerts WHERE flow = :flow AND subject = :subject AND ended IS NULL",
                     flow, subject);
}

/* '!' is the character after the space. */
#define UNDER_SUBJECT                                                                                        \
    "flow = :flow AND subject > :subject || ' ' AND subject < :subject || '!' AND ended IS NULL"

Strs alerts_under(Tx *tx, const char *flow, const char *subject)
{
    return rows_texts(db_query(tx, "SELECT subject FROM alerts WHERE " UNDER_SUBJECT, flow, subject),
                      tx_arena(tx));
}

void alerts_end_all(Tx *tx, const char *flow, const char *subject)
{
    alert_end(tx, flow, subject);
    db_exec(tx, "UPDATE alerts SET ended = :now WHERE " UNDER_SUBJECT, PARAM(now, clock_now()), flow,
            subject);
}
