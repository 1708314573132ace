/* What the hub's commands print. */
#pragma once

#include "base/command.h"
#include "format/json/values.h"
#include "store/db.h"

#define JSON_FLAG(Struct) FIELD(Struct, json, FIELD_BOOL, .help = "Print JSON")

/* Prints and frees a report, as JSON or by `print`, unless its transaction failed. */
bool print_report(Tx *tx, json_t *report, bool json, void (*print)(const json_t *report), GError **error);

/* printf and a line end, with control characters made visible: much of the text is partners'. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

void print_json(const json_t *report);
