/* Proof of delivery. The office keeps changing a load while its driver works it, and neither loses anything.
 *
 * 1. The office owns the plan, and the driver the results: no plan changes a status.           put_named.c
 * 2. No plan changes the work of a job that is in progress.                                    put_lock.c
 * 3. A job that has ended stays on its load and its day. To do it again is a new attempt.      put_named.c
 * 4. What a file says and cannot have at once is a claim, and a case or an alert shows it.     put_claim.c
 * 5. A load's stamp rises with every change, and no stamp in it is later.                      workset.c
 * 6. An update lists every record that exists, so absence means removal.                       reply.c
 * 7. A proof is stored once, and before its ACK, whatever has become of its job.               hub/results.c
 * 8. A partner's plan changes only its own loads and jobs, and it is told of no others.        put_rights.c
 */
#pragma once

#include "engine/flow.h"

extern const FlowKind epod_flow;
