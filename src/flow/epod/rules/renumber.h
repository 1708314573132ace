/* A sheet with no `line` numbers its products by their rows, so one new row shifts all the later ones. A
 * dispatcher's correction must stay with its product, and not with the number. */
#pragma once

#include "flow/epod/rules/plan.h"

/* Takes one container as it is, as files last had it, and as a new file has it. Gives the products of the
 * first two the lines that they have in `said`, and moves the others out of the way of those. */
void renumber_products(Plan *now, Plan *filed, const Plan *said, Arena *arena);
