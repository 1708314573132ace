/* What a running hub says, one line an event, on standard error. Never pass it a secret. */
#pragma once

#include <glib.h>

typedef enum { LOG_NOTE, LOG_WARNING } LogLevel;

/* Drops the events below `level`. Call it before any thread starts. */
void log_set_level(LogLevel level);

typedef enum { LOG_TEXT, LOG_JSON } LogFormat;

/* For a FIELD_CHOICE. */
extern const char *const log_format_names[];

void log_set_format(LogFormat format);

void log_event(LogLevel level, const char *format, ...) G_GNUC_PRINTF(2, 3);
