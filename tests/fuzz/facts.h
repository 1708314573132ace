/* What must hold of any file that the ocean flow takes. */
#pragma once

#include "fuzz.h"

#include "flow/ocean/rules/rules.h"

/* Each row gives a fact or an error, and each problem can be shown. */
void check_facts(const OceanRules *rules, Str bytes, Arena *arena);
