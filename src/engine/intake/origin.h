/* How the store keeps an arrival's origin. */
#pragma once

#include "engine/flow/origin.h"
#include "store/db.h"

/* For a query that has `arrivals a`. */
#define ARRIVAL_RANK "COALESCE(a.replay_of, a.id)"
#define ORIGIN_COLUMNS                                                                                       \
    "a.source, a.sender, a.partner, a.actor, a.endpoint, a.format, COALESCE(a.own_time, a.received), "       \
    "a.cause, a.is_addressed, " ARRIVAL_RANK

/* Those columns as they are read: rows_next(&rows, ORIGIN_SLOTS(row)), and then origin_of(&row). */
typedef struct {
    ArrivalOrigin origin;
    const char *sender, *format;
} OriginRow;

#define ORIGIN_SLOTS(row)                                                                                    \
    &(row).origin.source, &(row).sender, &(row).origin.partner, &(row).origin.actor, &(row).origin.endpoint, \
        &(row).format, &(row).origin.own_time, &(row).origin.cause, &(row).origin.is_addressed,              \
        &(row).origin.rank

ArrivalOrigin origin_of(const OriginRow *row);

/* Fails the transaction if there is no such arrival. */
ArrivalOrigin origin_fetch(Tx *tx, int64_t arrival);
