/* What a command found in its files, and how it tells of that. */
#pragma once

#include "base/command.h"
#include "flow/air/rules/intake.h"

typedef struct {
    Intake *intake;
    Problems problems;
    IntakeTally tally;
    Strs written;
} Findings;

/* Sorts the problems into the order of the call's files first. `out` is the folder of `written`; or NULL. */
void findings_print(Findings *findings, const Call *call, bool json, const char *out);
