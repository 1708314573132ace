/* Private to the FHL reader: the lines of one house, from its HBS on. */
#pragma once

#include "flow/air/rules/fhl_read.h"

extern const ProblemDef FHL_SYNTAX;

/* Reports a code that the table lacks: as a warning if the table is partial. A blank is not looked up. */
void fhl_look_up(const FhlReader *reader, const char *table_name, Str code, Place place, Problems *problems);

/* Reads from the HBS line at hand to the end of its house. Returns whether the house's key could be read.
 * `number` is set to the house's number as it is written. */
bool fhl_read_house(FhlReader *reader, Str master_number, House *house, Str *number, Arena *arena,
                    Problems *problems);
