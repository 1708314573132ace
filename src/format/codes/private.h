/* Building code tables. */
#pragma once

#include "format/codes/codes.h"

/* The table of that name, which is made if there is none. */
CodeTable *code_tables_ensure(CodeTables *tables, const char *name);

/* Folds `code` to upper case. */
void code_table_add(CodeTable *table, Str code);

void code_table_clear(CodeTable *table);
void code_table_set_partial(CodeTable *table, bool partial);

/* Changes the tables as the `tables` setting says. */
bool code_tables_apply(CodeTables *tables, const Node *setting, GError **error);
