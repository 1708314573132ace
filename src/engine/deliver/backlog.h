/* A backlog is what waits for one destination. It was meant for that receiver, so it never follows a change
 * of the configuration by itself: it stays, under an alert, until a person moves it or gives it up.
 *
 * A destination that came as another with a backlog went follows it, and the two then share a `changeover`.
 * Its own deliveries wait behind those of their keys there, so that a move keeps each key's order. */
#pragma once

#include "engine/deliver/delivery.h"

/* For a query that has `deliveries d`: whether d has to wait so. */
#define BACKLOG_HOLDS_IT                                                                                     \
    "EXISTS (SELECT 1 FROM endpoints n JOIN endpoints gone ON gone.changeover = n.changeover "               \
    "WHERE n.id = d.endpoint AND gone.retired = 1 AND CASE WHEN d.bundled = 1 "                              \
    "THEN EXISTS (SELECT 1 FROM bundle_keys k JOIN bundle_keys h ON h.key = k.key WHERE k.delivery = d.id "  \
    "AND h.endpoint = gone.id AND h.delivery < d.id) ELSE EXISTS (SELECT 1 FROM deliveries h "               \
    "WHERE h.endpoint = gone.id AND h.key = d.key AND h." IS_OPEN " AND h.id < d.id) END)"

/* For a query that has `endpoints e`. */
#define HAS_BACKLOG "EXISTS (SELECT 1 FROM deliveries WHERE endpoint = e.id AND " IS_OPEN ")"

/* The ids of some of an endpoint's backlog. Each key's come in their order. */
Ints backlog_head(Tx *tx, int64_t endpoint, int64_t most);

/* Makes an unfinished delivery wait for another endpoint, in its key's order there. */
void backlog_move(Tx *tx, int64_t delivery, int64_t to);

/* Has a delivery that was refused tried again. Returns false if it is none. */
bool backlog_retry(Tx *tx, int64_t delivery);

/* The note of a delivery or a message that a person has given up. */
static inline const char *discard_note(const char *who, Arena *arena)
{
    return arena_printf(arena, "Discarded by %s", who);
}

/* Gives up an unfinished delivery, and frees those behind it. Returns false if it is none. */
bool backlog_discard(Tx *tx, int64_t delivery, const char *who);

/* Has one endpoint follow another that has just gone, if that or any that it followed has a backlog. */
void backlog_follow(Tx *tx, int64_t endpoint, int64_t gone);

/* Ends those of a flow's changeovers that have no backlog left. */
void backlog_note_cleared(Tx *tx, const char *flow);
