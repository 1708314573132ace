/* A partner's layout in place of a built-in one, whose checks a flow relies on. */
#pragma once

#include "format/records/layout/layout.h"

/* Whether each value that passes `theirs` has the form, and is among the words, that `ours` promises. Widths
 * are not compared. */
bool field_can_stand_in(const LayoutField *theirs, const LayoutField *ours);
