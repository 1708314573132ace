/* A reconciliation's tables as files. */
#pragma once

#include "flow/ocean/rules/reconcile.h"

/* A CSV file for each, or with `xlsx` one workbook. `unreadable` has the rows that gave no fact. */
bool tables_save(const Reconciliation *result, const Problems *unreadable, const char *folder, bool xlsx,
                 GError **error);
