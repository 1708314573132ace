#include "base/log.h"

#include "base/clock.h"
#include "base/file.h"

#include <unistd.h>

const char *const log_format_names[] = {"text", "json", NULL};

static LogLevel lowest = LOG_NOTE;
static _Atomic LogFormat form = LOG_TEXT;

void log_set_level(LogLevel level)
{
    lowest = level;
}

void log_set_format(LogFormat format)
{
    form = format;
}

void log_event(LogLevel level, const char *format, ...)
{
    if (level < lowest)
        return;
    g_autoptr(Arena) arena = arena_new();
    va_list args;
    va_start(args, format);
    const char *text = arena_visible(arena, str_of(arena_vprintf(arena, format, args)));
    va_end(args);

    const char *time = clock_iso(clock_now(), arena);
    GString *line = arena_string(arena);
    if (form == LOG_JSON) {
        g_string_printf(line, "{\"time\":\"%s\",\"level\":\"%s\",\"message\":", time,
                        level == LOG_WARNING ? "warning" : "info");
        string_append_json(line, str_of(text));
        g_string_append(line, "}\n");
    } else {
        g_string_printf(line, "%s %s%s\n", time, level == LOG_WARNING ? "warning: " : "", text);
    }
    file_write_all(STDERR_FILENO, str_of_string(line));
}
