/* What a flow kind is, and what the engine does for it: all of the engine that a flow may include.
 *
 *   arrival --split--> messages --prepare--> values --apply--> tables, marks, deliveries
 *                                                    marks --compute--> plan --publish--> deliveries
 *
 * A flow's work runs on one thread of one node at a time, and in the order of arrival, except that a
 * partner's small arrival may pass another's big one that has none of its keys. split, prepare, compute and
 * report run beside the writer and may take long. apply and publish run inside a write transaction, so they
 * are short and do no I/O; after a rollback they run again, so they leave prepared values and plans as they
 * found them. Memory comes from arenas: a flow frees nothing. */
#pragma once

#include "engine/flow/body.h"
#include "engine/flow/cases.h"
#include "engine/flow/context.h"
#include "engine/flow/kind.h"
#include "engine/flow/message.h"
#include "engine/flow/output.h"
#include "engine/flow/receivers.h"
#include "engine/flow/rights.h"
#include "engine/flow/runtime.h"
#include "engine/flow/side.h"
#include "engine/flow/undelivered.h"
#include "engine/flow/work.h"
#include "engine/records/excerpt.h"
#include "engine/records/recall.h"
#include "engine/records/revision.h"
#include "engine/records/split_rows.h"
#include "engine/trace/audit.h"
#include "engine/trace/reference.h"
