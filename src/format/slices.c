#include "format/slices.h"

#include "base/parallel.h"

enum { LEAST_SLICE = 1 << 20 };

typedef struct {
    Str unread[2]; /* The header row, and then its own rows. */
    void *state;
    Problems problems;
    int64_t first_line, end_line;
    bool refused;
} Piece;

typedef struct {
    const Reading *reading;
    const char *name;
    const SliceReader *handler;
    LIST_OF(Piece) pieces;
} Job;

static gssize read_piece(void *source, char *buffer, size_t room, GError **error G_GNUC_UNUSED)
{
    Piece *piece = source;
    Str *rest = &piece->unread[piece->unread[0].n == 0];
    size_t n = MIN(room, rest->n);
    memcpy(buffer, rest->p, n);
    *rest = str_skip(*rest, n);
    return (gssize)n;
}

static void run(void *user, size_t i, size_t worker G_GNUC_UNUSED)
{
    const Job *job = user;
    Piece *piece = &job->pieces.items[i];
    piece->first_line = 1 + count_line_ends(piece->unread[0]);
    g_autoptr(Input) input = i == 0 ? input_from_memory(job->name, piece->unread[1])
                                    : input_from_source(job->name, read_piece, piece, INT64_MAX);
    g_autoptr(Reader) reader = reader_new(job->reading, input, 0);
    for (const Record *record; (record = reader_next(reader, &piece->problems));)
        job->handler->take(piece->state, record, &piece->problems);
    piece->refused = reader_refused(reader);
    piece->end_line = reader_line(reader);
}

static void add_piece(Job *job, Str header, Str rows, Arena *arena)
{
    Arena *its = arena_own(arena, arena_new(), (GDestroyNotify)arena_free);
    list_add(arena, &job->pieces,
             (Piece){{header, rows}, job->handler->begin(job->handler->user), {.arena = its}});
}

/* Empty unless the rows can be read where they lie. */
static Str header_of(const Job *job, Str bytes, Arena *arena)
{
    g_autoptr(Input) input = input_from_memory(job->name, bytes);
    g_autoptr(Reader) reader = reader_new(job->reading, input, 0);
    bool in_place = !str_starts(bytes, STR("PK")) && reader_next(reader, &(Problems){.arena = arena}) &&
                    !reader_raw_is_utf8(reader) && (int64_t)bytes.n <= job->reading->max_file;
    return in_place ? arena_copy(arena, reader_preamble(reader)) : STR("");
}

static void cut_pieces(Job *job, Str bytes, Arena *arena)
{
    size_t width = parallel_width(), n = CLAMP(bytes.n / LEAST_SLICE, 1, 4 * width);
    Str header = n > 1 ? header_of(job, bytes, arena) : STR("");
    for (size_t i = 0; i == 0 || bytes.n > 0; i++) {
        size_t share = bytes.n / (n - i);
        const char *end = header.n > 0 && i + 1 < n ? memchr(bytes.p + share, '\n', bytes.n - share) : NULL;
        size_t size = end ? (size_t)(end + 1 - bytes.p) : bytes.n;
        add_piece(job, i == 0 ? STR("") : header, str_head(bytes, size), arena);
        bytes = str_skip(bytes, size);
    }
}

/* A cut may have fallen inside quotes, and what refuses a file must be told once. */
static bool must_be_read_whole(const Job *job)
{
    size_t errors = 0;
    for (const Piece *piece = job->pieces.items; piece < job->pieces.items + job->pieces.n; piece++) {
        errors += piece->problems.errors;
        if (piece->refused || errors > (size_t)job->reading->max_errors)
            return true;
        for (size_t i = 0; i < piece->problems.n; i++)
            if (g_str_equal(piece->problems.items[i].code, "bad-quote"))
                return true;
    }
    return false;
}

Slices slices_read(const Reading *reading, const char *name, Str bytes, const SliceReader *handler,
                   Problems *problems)
{
    g_autoptr(Arena) arena = arena_new();
    Job job = {reading, name, handler};
    cut_pieces(&job, bytes, arena);
    parallel_for(job.pieces.n, run, &job);
    if (job.pieces.n > 1 && must_be_read_whole(&job)) {
        job.pieces.n = 0;
        add_piece(&job, STR(""), bytes, arena);
        run(&job, 0, 0);
    }

    Slices slices = {0};
    int64_t line = 1;
    for (const Piece *piece = job.pieces.items; piece < job.pieces.items + job.pieces.n; piece++) {
        int64_t shift = line - piece->first_line;
        for (size_t i = 0; i < piece->problems.n; i++) {
            piece->problems.items[i].line += shift;
            problem_copy(problems, &piece->problems.items[i]);
        }
        if (!piece->refused)
            list_add(problems->arena, &slices, (Slice){piece->state, shift});
        line = piece->end_line + shift;
    }
    return slices;
}
