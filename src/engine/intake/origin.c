#include "engine/intake/origin.h"

#include "base/shape.h"

#include <inttypes.h>

const char *const sender_kind_names[] = {"source", "partner", "operator", "driver", "flow", NULL};
const char *const arrival_format_names[] = {"file", "text", "json", "edit", "act", NULL};

/* A message whose arrival is gone has NULL in each column, and then gets the first choice. */
static int choice_of(const char *const *names, const char *name)
{
    return name ? MAX(choice_index(names, name), 0) : 0;
}

ArrivalOrigin origin_of(const OriginRow *row)
{
    ArrivalOrigin origin = row->origin;
    origin.sender = (SenderKind)choice_of(sender_kind_names, row->sender);
    origin.format = (ArrivalFormat)choice_of(arrival_format_names, row->format);
    return origin;
}

ArrivalOrigin origin_fetch(Tx *tx, int64_t arrival)
{
    OriginRow row = {0};
    Rows rows = db_query(tx, "SELECT " ORIGIN_COLUMNS " FROM arrivals a WHERE id = :id", PARAM(id, arrival));
    if (!rows_next(&rows, ORIGIN_SLOTS(row)))
        tx_fail(tx, ERROR_NOT_FOUND, "there is no arrival %" PRId64, arrival);
    return origin_of(&row);
}
