/* A file's facts, read on every core. */
#pragma once

#include "flow/ocean/rules/ledger.h"
#include "flow/ocean/rules/rules.h"

/* Adds them to `ledger`. With no `expected` kind, the content tells. It fails only if the file cannot be
 * opened. */
bool ledger_load(const OceanRules *rules, const char *path, const FactKind *expected, Ledger *ledger,
                 Problems *problems, GError **error);
