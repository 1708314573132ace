#include "engine/intake/replay.h"

#include "engine/intake/arrival.h"
#include "engine/trace/audit.h"

#include <inttypes.h>

typedef struct {
    Incoming incoming;
    int64_t earlier;
    const char *who;
} Replay;

static void store_replay(Tx *tx, void *arg)
{
    Replay *self = arg;
    arrival_add(tx, &self->incoming);
    /* What another flow handed over has the same causes again. */
    db_exec(tx, "INSERT INTO carried SELECT cause, :id FROM carried WHERE delivery = :earlier",
            self->incoming.id, self->earlier);
    audit_add(tx, self->who, self->incoming.flow->name, "replayed %s (arrival %" PRId64 ")",
              self->incoming.name, self->earlier);
}

bool replay_arrival(Hub *hub, const Flow *flow, int64_t arrival, const char *who, int64_t *id, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Draft) draft = draft_new(hub);
    Replay self = {
        .incoming = {.flow = flow, .body = draft, .incidental = true}, .earlier = arrival, .who = who};

    Tx *tx = hub_read(hub, READ_CONSOLE, arena);
    self.incoming.origin = origin_fetch(tx, arrival);
    self.incoming.origin.source = arena_printf(arena, "a replay of arrival %" PRId64 ", by %s", arrival, who);
    Rows rows = db_query(tx, "SELECT name, body, headers FROM arrivals WHERE id = :id", PARAM(id, arrival));
    int64_t body = 0;
    Str headers = {0};
    rows_next(&rows, &self.incoming.name, &body, &headers);
    self.incoming.headers = headers_unpack(headers, arena);
    body_pour(tx, body, draft_sink, draft);
    if (!db_commit(tx, error) || !hub_write(hub, store_replay, &self, error))
        return false;
    *id = self.incoming.id;
    return true;
}
