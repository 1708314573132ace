#include "engine/tables/body.h"

#include "base/clock.h"

#include <inttypes.h>
#include <sodium.h>

/* A draft that has not grown for so long belonged to a process that died. */
#define DRAFT_LIFE G_TIME_SPAN_HOUR

enum { CHUNKS_A_SWEEP = 8 };

struct Draft {
    crypto_generichash_state hash;
    Hub *hub;
    int64_t id; /* 0 until it has a chunk. */
    int64_t size;
    GString *tail;
    bool sealed;
    unsigned char digest[DIGEST_SIZE];
};

static void put_chunk(Tx *tx, int64_t id, int64_t seq, Str bytes)
{
    db_exec(tx, "INSERT INTO chunks VALUES (:body, :seq, :bytes)", PARAM(body, id), seq, db_blob(bytes));
}

static int64_t put_tail(Tx *tx, int64_t id, int64_t size, Str tail)
{
    db_exec(tx, "INSERT INTO bodies VALUES (:id, :size, :tail)", id, size, db_blob(tail));
    return id;
}

int64_t body_put(Tx *tx, Str bytes)
{
    int64_t id = db_next_id(tx), size = (int64_t)bytes.n;
    for (int64_t seq = 0; bytes.n >= CHUNK_SIZE; bytes = str_skip(bytes, CHUNK_SIZE))
        put_chunk(tx, id, seq++, str_head(bytes, CHUNK_SIZE));
    return put_tail(tx, id, size, bytes);
}

void body_delete(Tx *tx, int64_t id)
{
    db_exec(tx, "DELETE FROM bodies WHERE id = :id", id);
    db_exec(tx, "DELETE FROM chunks WHERE body = :id", id);
}

void body_retire(Tx *tx, int64_t id)
{
    if (db_number(tx, "DELETE FROM bodies WHERE id = :id RETURNING size", id) >= CHUNK_SIZE)
        db_exec(tx, "INSERT INTO drafts VALUES (:id, 0)", id);
}

static void check_kept(Tx *tx, int64_t id)
{
    if (!id)
        tx_fail(tx, ERROR_NOT_FOUND,
                "its bytes were older than `retention`, and are gone; have them sent again");
}

void body_pour(Tx *tx, int64_t id, Sink *sink, void *user)
{
    check_kept(tx, id);
    int64_t size = db_number(tx, "SELECT size FROM bodies WHERE id = :id", id);
    g_autoptr(GError) error = NULL;
    g_autoptr(Arena) scratch = arena_new();
    Arena *lasting = tx_swap_arena(tx, scratch);
    for (int64_t offset = 0; offset < size && !tx_failed(tx); offset += CHUNK_SIZE, arena_reset(scratch))
        if (!sink(user, body_get_piece(tx, id, size, offset), &error))
            tx_fail(tx, (ErrorCode)error->code, "%s", error->message);
    tx_swap_arena(tx, lasting);
}

Str body_get_piece(Tx *tx, int64_t id, int64_t size, int64_t offset)
{
    check_kept(tx, id);
    int64_t seq = offset / CHUNK_SIZE;
    Rows rows =
        seq < size / CHUNK_SIZE
            ? db_query(tx, "SELECT bytes FROM chunks WHERE body = :body AND seq = :seq", PARAM(body, id), seq)
            : db_query(tx, "SELECT tail FROM bodies WHERE id = :id", id);
    Str piece = STR("");
    if (!rows_next(&rows, &piece) || (int64_t)piece.n != MIN(CHUNK_SIZE, size - seq * CHUNK_SIZE))
        tx_fail(tx, ERROR_BUG, "the store has lost part of body %" PRId64, id);
    return piece;
}

int64_t body_size(Tx *tx, int64_t id)
{
    return db_number(tx, "SELECT size FROM bodies WHERE id = :id", id);
}

Str body_get(Tx *tx, int64_t id)
{
    int64_t size = db_number(tx, "SELECT size FROM bodies WHERE id = :id", id);
    if (size < CHUNK_SIZE)
        return body_get_piece(tx, id, size, 0);

    char *bytes = arena_alloc(tx_arena(tx), (size_t)size + 1);
    g_autoptr(Arena) scratch = arena_new();
    Arena *lasting = tx_swap_arena(tx, scratch);
    for (int64_t offset = 0; offset < size && !tx_failed(tx); offset += CHUNK_SIZE) {
        Str piece = body_get_piece(tx, id, size, offset);
        if (!tx_failed(tx))
            memcpy(bytes + offset, piece.p, piece.n);
        arena_reset(scratch);
    }
    tx_swap_arena(tx, lasting);
    return (Str){bytes, (size_t)size};
}

Draft *draft_new(Hub *hub)
{
    Draft *draft = g_aligned_alloc0(1, sizeof(Draft), _Alignof(Draft));
    draft->hub = hub;
    draft->tail = g_string_new(NULL);
    crypto_generichash_init(&draft->hash, NULL, 0, DIGEST_SIZE);
    return draft;
}

/* A draft whose `written` is 0 is being swept, and can no longer grow or be saved. */
static void check_alive(Tx *tx, int64_t id)
{
    if (!db_number(tx, "SELECT written FROM drafts WHERE id = :id", id))
        tx_fail(tx, ERROR_PASSING, "the transfer stalled for too long, and must start again");
}

typedef struct {
    const Draft *draft;
    int64_t id;
} Flush;

static void flush(Tx *tx, void *arg)
{
    Flush *self = arg;
    const Draft *draft = self->draft;
    if (draft->id)
        check_alive(tx, draft->id);
    self->id = draft->id ? draft->id : db_next_id(tx);
    db_exec(tx, "INSERT INTO drafts VALUES (:id, :now) ON CONFLICT (id) DO UPDATE SET written = :now",
            self->id, PARAM(now, clock_now()));
    put_chunk(tx, self->id, draft->size / CHUNK_SIZE - 1, str_of_string(draft->tail));
}

bool draft_add(Draft *draft, Str bytes, GError **error)
{
    crypto_generichash_update(&draft->hash, (const unsigned char *)bytes.p, bytes.n);
    while (bytes.n > 0) {
        Str fits = str_head(bytes, CHUNK_SIZE - draft->tail->len);
        bytes = str_skip(bytes, fits.n);
        draft->size += (int64_t)fits.n;
        if (!draft->hub)
            continue;
        string_append(draft->tail, fits);
        if (draft->tail->len < CHUNK_SIZE)
            continue;
        Flush chunk = {draft};
        if (!hub_write(draft->hub, flush, &chunk, error))
            return false;
        draft->id = chunk.id;
        g_string_truncate(draft->tail, 0);
    }
    return true;
}

bool draft_sink(void *user, Str bytes, GError **error)
{
    return draft_add(user, bytes, error);
}

int64_t draft_size(const Draft *draft)
{
    return draft->size;
}

Str draft_digest(Draft *draft)
{
    if (!draft->sealed)
        crypto_generichash_final(&draft->hash, draft->digest, DIGEST_SIZE);
    draft->sealed = true;
    return (Str){(const char *)draft->digest, DIGEST_SIZE};
}

int64_t draft_save(Tx *tx, const Draft *draft)
{
    if (draft->id) {
        check_alive(tx, draft->id);
        db_exec(tx, "DELETE FROM drafts WHERE id = :id", draft->id);
    }
    return put_tail(tx, draft->id ? draft->id : db_next_id(tx), draft->size, str_of_string(draft->tail));
}

void draft_free(Draft *draft)
{
    if (!draft)
        return;
    g_string_free(draft->tail, TRUE);
    g_aligned_free(draft);
}

static void sweep(Tx *tx, void *arg)
{
    int64_t id = *(int64_t *)arg;
    db_exec(tx, "UPDATE drafts SET written = 0 WHERE id = :id AND written < :old", id,
            PARAM(old, clock_now() - DRAFT_LIFE));
    if (!db_number(tx, "SELECT COUNT(*) FROM drafts WHERE id = :id AND written = 0", id))
        return;
    db_exec(tx,
            "DELETE FROM chunks WHERE body = :id "
            "AND seq IN (SELECT seq FROM chunks WHERE body = :id ORDER BY seq LIMIT :n)",
            id, PARAM(n, CHUNKS_A_SWEEP));
    db_exec(tx, "DELETE FROM drafts WHERE id = :id AND NOT EXISTS (SELECT 1 FROM chunks WHERE body = :id)",
            id);
}

bool drafts_sweep(Hub *hub, bool *swept, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Tx *tx = hub_read(hub, READ_QUICK, arena);
    int64_t id = db_number(tx, "SELECT id FROM drafts WHERE written < :old LIMIT 1",
                           PARAM(old, clock_now() - DRAFT_LIFE));
    *swept = id != 0;
    return db_commit(tx, error) && (!id || hub_write(hub, sweep, &id, error));
}
