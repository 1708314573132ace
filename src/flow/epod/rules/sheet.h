/* Loads as a sheet: a row for each product, empty container or service. */
#pragma once

#include "engine/flow.h"
#include "flow/epod/rules/plan.h"
#include "format/records/reader/reader.h"

/* NULL if the layout lacks the field's column. */
const LayoutField *load_layout_field(const Layout *layout, const PlanField *field);

/* Empty if it is blank or unreadable. */
Str row_value(const Record *record, const PlanField *field);

/* Reads the rows of one load. With errors it gives what it could read, or NULL. */
Plan *load_from_rows(const Reading *reading, const Message *message, Problems *problems);
