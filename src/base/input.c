#include "base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Small enough to stay in the processor's cache between the read and its use. */
enum { FIRST_ROOM = 128 * 1024 };

bool input_fail_size(const char *name, int64_t max, GError **error)
{
    g_autofree char *limit = g_format_size_full((guint64)max, G_FORMAT_SIZE_IEC_UNITS);
    return fail(error, ERROR_REFUSED, "%s is larger than the limit of %s.", name, limit);
}

static void refuse_size(Input *input)
{
    input_fail_size(input->name, input->max, &input->error);
    input->ended = true;
}

static gssize read_file(void *source, char *buffer, size_t room, GError **error)
{
    const Input *input = source;
    ssize_t n = TEMP_FAILURE_RETRY(read(input->fd, buffer, room));
    if (n < 0)
        fail_errno(error, ERROR_SETUP, "Cannot read %s", input->name);
    return n;
}

Input *input_from_source(const char *name, InputRead read, void *source, int64_t max)
{
    Input *input = g_new(Input, 1);
    *input = (Input){
        .name = g_strdup(name), .window = STR(""), .read = read, .source = source, .fd = -1, .max = max};
    return input;
}

Input *input_from_memory(const char *name, Str bytes)
{
    Input *input = input_from_source(name, NULL, NULL, INT64_MAX);
    input->window = bytes.p ? bytes : STR("");
    input->size = (int64_t)bytes.n;
    input->ended = true;
    return input;
}

Input *input_open(const char *path, int64_t max, GError **error)
{
    g_autoptr(Input) input = input_from_source(path, read_file, NULL, max);
    input->source = input;
    input->fd =
        g_str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status) != 0) {
        fail_errno(error, ERROR_SETUP, "Cannot read %s", path);
        return NULL;
    }
    if (S_ISDIR(status.st_mode)) {
        fail(error, ERROR_SETUP, "Cannot read %s: it is a folder. Name the files in it.", path);
        return NULL;
    }
    if (S_ISREG(status.st_mode))
        input->size = status.st_size;
    if (input->size > max)
        refuse_size(input);
    return g_steal_pointer(&input);
}

void input_free(Input *input)
{
    if (!input)
        return;
    if (input->fd >= 0)
        close(input->fd);
    g_clear_error(&input->error);
    g_free(input->buffer);
    g_free(input->name);
    g_free(input);
}

/* Reads once, into the space behind a window that starts at the front of the buffer. */
static void fill(Input *input)
{
    size_t have = input->window.n;
    if (have == input->room) {
        input->room = MAX(2 * input->room, FIRST_ROOM);
        input->buffer = g_realloc(input->buffer, input->room);
    }
    gssize n = input->read(input->source, input->buffer + have, input->room - have, &input->error);
    input->window = (Str){input->buffer, have + (size_t)MAX(n, 0)};
    input->ended = n <= 0;
    if (!input->ended && input->offset + (int64_t)input->window.n > input->max)
        refuse_size(input);
}

Str input_peek(Input *input, size_t n)
{
    if (input->window.n >= n || input->ended)
        return input->window;
    if (input->window.n > 0)
        memmove(input->buffer, input->window.p, input->window.n);
    while (input->window.n < n && !input->ended)
        fill(input);
    return input->window;
}

bool input_can_read_at(const Input *input)
{
    return input->offset == 0 && !input->error &&
           (!input->read || (input->size > 0 && lseek(input->fd, 0, SEEK_CUR) == (off_t)input->window.n));
}

gssize input_read_at(const Input *input, int64_t offset, char *buffer, size_t room, GError **error)
{
    if (!input->read) {
        Str bytes = str_head(str_skip(input->window, (size_t)offset), room);
        memcpy(buffer, bytes.p, bytes.n);
        return (gssize)bytes.n;
    }
    ssize_t n = TEMP_FAILURE_RETRY(pread(input->fd, buffer, room, offset));
    if (n < 0)
        fail_errno(error, ERROR_SETUP, "Cannot read %s", input->name);
    return n;
}
