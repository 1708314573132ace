/* Code tables: the sets that fields are looked up in. Threads share them. */
#pragma once

#include "base/problem.h"
#include "base/yaml.h"

#define BUILT_IN_TABLES "airports, airlines, prefixes, countries and currencies"

typedef struct CodeTable CodeTable;
typedef struct CodeTables CodeTables;

/* The built-in tables, changed as the `tables` setting says. `setting` may be NULL. */
const CodeTables *code_tables_load(const Node *setting, Arena *arena, GError **error);

/* The names of the tables that the setting made, as against changed. */
Strs code_tables_own(const CodeTables *tables);

Strs code_tables_names(const CodeTables *tables, Arena *arena);

/* Replaces the codes that the tables have beyond their settings, unless those are of a later `version`. Each
 * is a table's name, a space and a code. */
void code_tables_set_added(const CodeTables *tables, Strs codes, int64_t version);

/* The name of the table whose miss a problem reports; or NULL. */
const char *code_tables_missed(const CodeTables *tables, const Problem *problem);

/* NULL if there is no such table. */
const CodeTable *code_tables_get(const CodeTables *tables, const char *name);

/* A table of a layout's own few codes, for code_table_has alone. */
const CodeTable *code_table_of(Strs codes, Arena *arena);

/* `code` is in upper case. */
bool code_table_has(const CodeTable *table, Str code);

/* Reports that the table lacks place.value: as a warning if `lenient` is set. */
void code_table_report_miss(const CodeTable *table, bool lenient, Place place, Problems *problems);

/* The IATA code of a well-known airline with this ICAO code: LH for DLH. Any other comes back as it is. */
Str code_airline_as_iata(Str code);

/* Whether the table is known to lack real codes, so that a miss proves nothing. */
bool code_table_is_partial(const CodeTable *table);
