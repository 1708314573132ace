#include "engine/deliver/attempt.h"

#include "base/clock.h"
#include "engine/deliver/backlog.h"
#include "engine/tables/body.h"
#include "engine/tables/endpoint.h"

bool parcel_read(Parcel *parcel, int64_t offset, Str *bytes, GError **error)
{
    Attempt *attempt = (Attempt *)parcel;
    bool at_hand =
        offset >= attempt->piece_offset && offset < attempt->piece_offset + (int64_t)attempt->piece.n;
    if (!at_hand && offset < parcel->size) {
        arena_free(attempt->piece_arena);
        attempt->piece_arena = arena_new();
        Tx *tx = hub_read(attempt->sender->on.hub, READ_QUICK, attempt->piece_arena);
        claim_guard(&attempt->sender->claim, tx);
        attempt->piece = body_get_piece(tx, attempt->body, parcel->size, offset);
        attempt->piece_offset = offset - offset % CHUNK_SIZE;
        if (!db_commit(tx, error))
            return false;
    }
    *bytes = str_skip(attempt->piece, (size_t)(offset - attempt->piece_offset));
    return true;
}

#define DUE_DELIVERIES(condition)                                                                            \
    "SELECT d.id, d.key, d.bundled, d.name, d.attempts, d.staged, d.subject, d.return_address, "             \
    "d.note IS NOT NULL, d.refused_since, d.media_type, d.headers, d.body, b.size, " SMALL_BODY              \
    " FROM deliveries d LEFT JOIN bodies b ON b.id = d.body WHERE d.endpoint = :endpoint "                   \
    "AND d.due <= :now AND d.id NOT IN :held" condition " ORDER BY d.due, d.id LIMIT :n"

int64_t attempts_next_due(Tx *tx, const Endpoint *endpoint, int64_t now)
{
    return db_number(
        tx, "SELECT due FROM deliveries WHERE endpoint = :id AND due > :now ORDER BY due, id LIMIT 1",
        endpoint->id, now);
}

void attempts_fetch(Tx *tx, Worker *sender, bool follows_backlog, int64_t now, size_t max, GPtrArray *hand)
{
    const Hub *hub = sender->on.hub;
    const Endpoint *endpoint = sender->on.endpoint;
    if (hand->len >= max)
        return;
    Ints held = {0};
    for (guint i = 0; i < hand->len; i++)
        list_add(tx_arena(tx), &held, ((const Attempt *)hand->pdata[i])->id);
    Rows rows =
        db_query(tx, follows_backlog ? DUE_DELIVERIES(" AND NOT " BACKLOG_HOLDS_IT) : DUE_DELIVERIES(""),
                 PARAM(endpoint, endpoint->id), now, db_ints(&held), PARAM(n, max - hand->len));
    Str name, staged, headers;
    const char *subject, *return_address, *media_type;
    bool is_retry;
    for (Attempt found = {.sender = sender};
         rows_next(&rows, &found.id, &found.key, &found.bundled, &name, &found.earlier, &staged, &subject,
                   &return_address, &is_retry, &found.refused_since, &media_type, &headers, &found.body,
                   &found.parcel.size, &found.piece);) {
        /* The URL that alerts go to may since have become one of a kind that stages nothing. */
        bool is_staged = staged.n > 0 && endpoint->plugin.destination->reveal;
        Arena *arena = arena_new();
        Attempt *attempt = memcpy(arena_make(arena, Attempt, 1), &found, sizeof found);
        attempt->key = arena_copy(arena, found.key);
        attempt->piece = arena_copy(arena, found.piece);
        attempt->parcel =
            (Parcel){arena_printf(arena, "%s-%s", hub->runtime->tag, sequence_text(found.id, arena)),
                     arena_copy(arena, name).p,
                     found.parcel.size,
                     arena,
                     is_staged ? PARCEL_STAGED : PARCEL_OPEN,
                     .is_retry = is_retry,
                     .staged = is_staged ? arena_copy(arena, staged).p : NULL,
                     .shared = db_url_is_shared(hub->config->store),
                     .media_type = arena_strdup(arena, media_type),
                     .subject = arena_strdup(arena, subject),
                     .return_address = arena_strdup(arena, return_address),
                     .headers = headers_unpack(arena_copy(arena, headers), arena)};
        attempt->stored_as_staged = staged.n > 0;
        g_ptr_array_add(hand, attempt);
    }
}

void attempt_free(Attempt *attempt)
{
    g_clear_error(&attempt->parcel.error);
    arena_free(attempt->piece_arena);
    arena_free(attempt->parcel.arena);
}

void attempts_record_staged(Tx *tx, const Endpoint *endpoint, Attempt *const *attempts, size_t n)
{
    Ints ids = {0};
    for (size_t i = 0; i < n; i++)
        list_add(tx_arena(tx), &ids, attempts[i]->id);
    if (db_number(
            tx,
            "SELECT COUNT(due) FROM deliveries WHERE id IN :ids AND staged IS NULL AND unindexed(endpoint) = "
            ":endpoint",
            db_ints(&ids), PARAM(endpoint, endpoint->id)) != (int64_t)n)
        tx_fail(tx, ERROR_STALE, "another node has taken over these deliveries, or a person has moved them");
    for (size_t i = 0; i < n; i++)
        db_exec(tx, "UPDATE deliveries SET staged = :where WHERE id = :id",
                PARAM(where, db_blob(str_of(attempts[i]->parcel.staged))), PARAM(id, attempts[i]->id));
}

bool attempt_is_overtaken(Tx *tx, const Attempt *attempt)
{
    return db_number(
        tx, "SELECT due IS NULL OR (staged IS NOT NULL AND :ours = 0) FROM deliveries WHERE id = :id",
        PARAM(ours, attempt->stored_as_staged), attempt->id);
}

void attempt_bear_refusal(Attempt *attempt)
{
    Parcel *parcel = &attempt->parcel;
    if (!error_is(parcel->error, ERROR_REFUSED) || parcel->patience == 0)
        return;
    int64_t now = clock_now();
    if (attempt->refused_since == 0 || attempt->refused_since > now)
        attempt->refused_since = now;
    if (now - attempt->refused_since < parcel->patience)
        parcel->error->code = ERROR_PASSING;
}

void attempt_record(Tx *tx, const Endpoint *endpoint, const Attempt *attempt, bool endpoint_waits)
{
    const Parcel *parcel = &attempt->parcel;
    int64_t now = clock_now();
    Value due = {.type = VALUE_INT, .null = true}, staged = {.type = VALUE_BLOB, .null = true};
    int64_t refused_since = 0;
    const char *state = parcel->state == PARCEL_DELIVERED ? "delivered" : "hospital";
    if (parcel->state == PARCEL_FAILED && !error_is(parcel->error, ERROR_REFUSED)) {
        state = "waiting";
        refused_since = attempt->refused_since;
        due = db_int(endpoint_waits ? 0 : now + endpoint_backoff(endpoint, attempt->earlier + 1));
        staged = parcel->staged ? db_blob(str_of(parcel->staged)) : staged;
    }
    db_exec(
        tx,
        "UPDATE deliveries SET state = :state, due = :due, staged = :staged, note = :note, changed = :now, "
        "refused_since = :since, attempts = attempts + 1 "
        "WHERE id = :id AND unindexed(due) IS NOT NULL AND unindexed(endpoint) = :endpoint",
        state, due, staged, PARAM(note, parcel->error ? parcel->error->message : NULL), now,
        PARAM(since, refused_since), attempt->id, PARAM(endpoint, endpoint->id));
    if (parcel->state == PARCEL_DELIVERED)
        delivery_advance(tx, &(Turn){attempt->id, endpoint->id, attempt->key, attempt->bundled});
}
