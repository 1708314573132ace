#include "base/log.h"

#include "base/clock.h"
#include "base/file.h"

#include <unistd.h>

static LogLevel lowest = LOG_NOTE;

void log_set_level(LogLevel level)
{
    lowest = level;
}

void log_event(LogLevel level, const char *format, ...)
{
    if (level < lowest)
        return;
    g_autoptr(Arena) arena = arena_new();
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(arena, format, args);
    va_end(args);

    GString *line = arena_string(arena);
    g_string_printf(line, "%s %s", clock_iso(clock_now(), arena), level == LOG_WARNING ? "warning: " : "");
    string_append_visible(line, str_of(text));
    g_string_append_c(line, '\n');
    file_write_all(STDERR_FILENO, str_of_string(line));
}
