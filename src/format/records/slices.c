#include "format/records/slices.h"

#include "base/parallel.h"
#include "format/archive/archive.h"

#include <stdatomic.h>

enum { LEAST_SLICE = 1 << 20, SLICES_A_WORKER = 8 };

typedef struct {
    const Input *file;
    Str header; /* It is read first. */
    int64_t from, to;
    void *state;
    Problems problems;
    int64_t first_line, end_line;
    bool refused;
} Piece;

typedef struct {
    const Reading *reading;
    Reading further; /* For the pieces after the first. */
    Input *input;
    const SliceReader *handler;
    LIST_OF(Piece) pieces;
    atomic_long done;
    atomic_size_t errors; /* Of all pieces. */
} Job;

static gssize read_piece(void *source, char *buffer, size_t room, GError **error)
{
    Piece *piece = source;
    Str header = str_head(piece->header, room);
    if (header.n > 0) {
        memcpy(buffer, header.p, header.n);
        piece->header = str_skip(piece->header, header.n);
        return (gssize)header.n;
    }
    gssize n =
        input_read_at(piece->file, piece->from, buffer, MIN(room, (size_t)(piece->to - piece->from)), error);
    piece->from += MAX(n, 0);
    return n;
}

static bool has_too_many_errors(const Job *job)
{
    return job->errors > (size_t)job->reading->max_errors;
}

static void read_all(Job *job, Piece *piece, const Reading *reading, Input *input, Progress *progress)
{
    enum { RECORDS_A_LOOK = 8192 };
    piece->first_line = 1 + count_line_ends(piece->header);
    g_autoptr(Reader) reader = reader_new(reading, input, job->handler->flags);
    size_t n = 0, counted = 0;
    for (const Record *record; (record = reader_next(reader, &piece->problems));) {
        job->handler->take(piece->state, reader, record, &piece->problems);
        if (++n % RECORDS_A_LOOK != 0)
            continue;
        if (progress)
            progress_show(progress, job->done + input->offset);
        job->errors += piece->problems.errors - counted;
        counted = piece->problems.errors;
        if (job->pieces.n > 1 && has_too_many_errors(job))
            break;
    }
    job->errors += piece->problems.errors - counted;
    piece->refused = reader_refused(reader);
    piece->end_line = reader_line(reader);
}

static void run(void *user, size_t i, size_t worker)
{
    Job *job = user;
    Piece piece = job->pieces.items[i];
    g_autoptr(Input) input = input_from_source(job->input->name, read_piece, &piece, INT64_MAX);
    read_all(job, &piece, i == 0 ? job->reading : &job->further, input,
             worker == 0 ? job->handler->progress : NULL);
    job->pieces.items[i] = piece;
    job->done += input->offset;
}

static Piece *add_piece(Job *job, Str header, int64_t from, int64_t to, Arena *arena)
{
    Arena *its = arena_child(arena);
    list_add(arena, &job->pieces,
             (Piece){job->input, header, from, to, job->handler->begin(job->handler->user), {.arena = its}});
    return &job->pieces.items[job->pieces.n - 1];
}

/* Learns how the records are written. Fails unless they can be read where they lie. */
static bool probe(Job *job, Str *header, Arena *arena)
{
    if (archive_may_start(input_peek(job->input, 4)) || !reading_keeps_ascii(job->reading))
        return false;
    Piece start = {job->input, .to = LEAST_SLICE};
    g_autoptr(Input) input = input_from_source(job->input->name, read_piece, &start, INT64_MAX);
    g_autoptr(Reader) reader = reader_new(job->reading, input, 0);
    if (!reader_next(reader, &(Problems){.arena = arena}) || reader_raw_is_utf8(reader))
        return false;
    *header = arena_copy(arena, reader_preamble(reader));
    job->further = *job->reading;
    job->further.form = reader_form(reader);
    return true;
}

/* 0 if no line ends soon after `offset`. */
static int64_t next_line(const Input *input, int64_t offset)
{
    char buffer[16 * 1024];
    gssize n = input_read_at(input, offset, buffer, sizeof buffer, NULL);
    const char *end = n > 0 ? memchr(buffer, '\n', (size_t)n) : NULL;
    return end ? offset + (end + 1 - buffer) : 0;
}

static void cut_pieces(Job *job, Arena *arena)
{
    int64_t size = job->input->size, most = SLICES_A_WORKER * (int64_t)parallel_width(),
            n = MIN(size / LEAST_SLICE, most);
    Str header;
    if (n < 2 || size > job->reading->max_file || !input_can_read_at(job->input) ||
        !probe(job, &header, arena))
        return;
    for (int64_t i = 1, from = 0; i <= n; i++) {
        int64_t to = i < n ? next_line(job->input, size / n * i) : size;
        if (to <= from)
            continue;
        add_piece(job, from > 0 ? header : STR(""), from, to, arena);
        from = to;
    }
}

/* A cut may have fallen inside quotes, and what refuses a file must be told once. */
static bool pieces_hold(const Job *job)
{
    if (has_too_many_errors(job))
        return false;
    for (size_t p = 0; p < job->pieces.n; p++) {
        const Piece *piece = &job->pieces.items[p];
        if (piece->refused)
            return false;
        for (size_t i = 0; i < piece->problems.n; i++)
            if (g_str_equal(piece->problems.items[i].code, "bad-quote"))
                return false;
    }
    return job->pieces.n > 0;
}

Sliced slices_read(const Reading *reading, Input *input, const SliceReader *handler, Problems *problems)
{
    g_autoptr(Arena) arena = arena_new();
    Job job = {reading, .input = input, .handler = handler};
    cut_pieces(&job, arena);
    parallel_for(job.pieces.n, run, &job);
    if (!pieces_hold(&job)) {
        while (job.pieces.n > 0)
            arena_reset(job.pieces.items[--job.pieces.n].problems.arena);
        job.done = 0;
        read_all(&job, add_piece(&job, STR(""), 0, 0, arena), reading, input, handler->progress);
    }

    Sliced sliced = {0};
    int64_t line = 1;
    for (const Piece *piece = job.pieces.items; piece < job.pieces.items + job.pieces.n; piece++) {
        int64_t shift = line - piece->first_line;
        for (size_t i = 0; i < piece->problems.n; i++) {
            piece->problems.items[i].line += shift;
            problem_copy(problems, &piece->problems.items[i]);
        }
        list_add(problems->arena, &sliced.slices, (Slice){piece->state, shift});
        sliced.refused |= piece->refused;
        line = piece->end_line + shift;
    }
    return sliced;
}
