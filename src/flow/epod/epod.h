/* Proof of delivery. The office keeps changing a load while its driver works it, and neither loses anything.
 *
 * 1. The office owns the plan, and the driver the results: no plan changes a status.           desk.c
 * 2. No plan changes a job that is in progress.                                                desk.c
 * 3. A load's stamp rises with every change, and no stamp in it is later.                      desk.c
 * 4. An update lists every record that exists, so absence means removal.                       reply.c
 * 5. A proof is stored once, and before its ACK, whatever has become of its job.               hub/results.c
 */
#pragma once

#include "engine/flow.h"

extern const FlowKind epod_flow;
