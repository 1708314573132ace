/* Answers with a body from the store, a piece at a time. Each piece has a transaction of its own, and the
 * next is read only when the client has taken the last. So a slow client holds one piece and nothing of the
 * store. */
#include "base/log.h"
#include "http/exchange.h"

#include <inttypes.h>

enum { SEND_BUFFER = 64 * 1024 };

struct Download {
    const char *name;
    int64_t body, size;
    Arena *arena; /* Of the piece. */
    Str rest;     /* What has yet to leave of the piece. */
    int64_t sent;
    bool is_broken;
};

void request_answer_body(Request *request, Tx *tx, const char *name, int64_t body)
{
    int64_t size = body_size(tx, body);
    if (size <= CHUNK_SIZE) {
        request_answer_attachment(request, name, body_get(tx, body));
        return;
    }
    request_answer_attachment(request, name, STR(""));
    Download *download = arena_make(request->arena, Download, 1);
    *download = (Download){.name = name, .body = body, .size = size, .arena = arena_child(request->arena)};
    ((Exchange *)request)->answer.download = download;
}

static void read_piece(Exchange *exchange)
{
    Download *download = exchange->answer.download;
    arena_reset(download->arena);
    Tx *tx = exchange_read(exchange, download->arena);
    if (body_size(tx, download->body) != download->size)
        tx_fail(tx, ERROR_NOT_FOUND, "it has been removed from the store meanwhile");
    download->rest = body_get_piece(tx, download->body, download->size, download->sent);

    g_autoptr(GError) error = NULL;
    download->is_broken = !db_commit(tx, &error);
    if (download->is_broken)
        log_event(LOG_NOTE, "the download of %s broke off after %" PRId64 " of %" PRId64 " bytes: %s",
                  arena_visible(download->arena, str_of(download->name)), download->sent, download->size,
                  error->message);
}

/* An error closes the connection short of its Content-Length, which every client takes for a failure. */
static ssize_t fill_buffer(void *arg, uint64_t position G_GNUC_UNUSED, char *buffer, size_t room)
{
    Exchange *exchange = arg;
    if (exchange->suspended)
        return 0;
    Download *download = exchange->answer.download;
    if (download->is_broken)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (download->rest.n == 0) {
        if (!exchange_suspend(exchange))
            return MHD_CONTENT_READER_END_WITH_ERROR;
        exchange_queue(exchange, LANE_DOWNLOAD, read_piece);
        return 0;
    }

    Str part = str_head(download->rest, room);
    memcpy(buffer, part.p, part.n);
    download->rest = str_skip(download->rest, part.n);
    download->sent += (int64_t)part.n;
    return (ssize_t)part.n;
}

struct MHD_Response *download_response(Exchange *exchange)
{
    uint64_t size = (uint64_t)exchange->answer.download->size;
    return MHD_create_response_from_callback(size, SEND_BUFFER, fill_buffer, exchange, NULL);
}
