#include "ops/print.h"

#include <stdio.h>

void print_json(const json_t *report)
{
    json_dumpf(report, stdout, JSON_INDENT(2));
    putchar('\n');
}

bool print_report(Tx *tx, json_t *report, bool json, void (*print)(const json_t *report), GError **error)
{
    json_auto_t *owned = report;
    if (!db_commit(tx, error))
        return false;
    (json ? print_json : print)(owned);
    return true;
}

void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    g_autoptr(GString) line = g_string_new(NULL);
    string_append_visible(line, str_of(text));
    puts(line->str);
}
