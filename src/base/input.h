/* Bytes to be read once, from the front: a file through a small buffer, or memory in place. */
#pragma once

#include "base/error.h"
#include "base/str.h"

/* Puts up to `room` bytes in `buffer`. Returns their number, 0 at the end, or -1 with *error set. */
typedef gssize (*InputRead)(void *source, char *buffer, size_t room, GError **error);

/* Callers read the first six members and change none. */
typedef struct {
    char *name;
    int64_t size;   /* 0 when unknown. */
    int64_t offset; /* How many bytes were consumed. */
    Str window;     /* What is at hand and not yet consumed. */
    bool ended;     /* Nothing follows the window. */
    GError *error;  /* Why it ended early: ERROR_REFUSED past the limit, otherwise a failed read. */

    InputRead read;
    void *source;
    int fd;
    int64_t max;
    char *buffer;
    size_t room;
} Input;

/* `-` is standard input. A missing file or a folder is ERROR_SETUP. A file of more than `max` bytes opens,
 * and ends with its `error` set: at once if its size is known. */
Input *input_open(const char *path, int64_t max, GError **error);

/* The bytes are not copied, and must outlast the input. */
Input *input_from_memory(const char *name, Str bytes);

Input *input_from_source(const char *name, InputRead read, void *source, int64_t max);

void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* Fails as an input does that is larger than `max`. */
bool input_fail_size(const char *name, int64_t max, GError **error);

/* Widens the window to `n` bytes or more, unless the input ends first, and returns it. SIZE_MAX gives all
 * that is left. Earlier slices of a file's window do not survive this. */
Str input_peek(Input *input, size_t n);

/* Whether it is memory, or a whole regular file, of which nothing has been consumed. */
bool input_can_read_at(const Input *input);

/* For such an input, on any thread: reads as an InputRead does, but from `offset`, and moves nothing. */
gssize input_read_at(const Input *input, int64_t offset, char *buffer, size_t room, GError **error);

/* Drops the first `n` bytes of the window. They stay readable until the next input_peek. */
static inline void input_consume(Input *input, size_t n)
{
    input->window = (Str){input->window.p + n, input->window.n - n};
    input->offset += (int64_t)n;
}
