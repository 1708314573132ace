/* A proof's two files, who gets them, and the case for a proof that nobody gets. */
#pragma once

#include "flow/epod/hub/results.h"

/* The key of such a case is RESULT_KEY, the job's id, this and the result's id. So the job's next result does
 * not close it. */
#define PROOF_KEY ", proof "

extern const char *const proof_attributes[];

typedef LIST_OF(Output) ProofOutputs;

/* Whether the flow routes by `takes`, and neither of its files would go anywhere. */
bool proof_lacks_receiver(Work *work, const StoredResult *result);

/* Adds its PDF as each side that gets it would have it, and then its JSON. Returns their bytes. */
size_t proof_add_outputs(Work *work, const StoredResult *result, ProofOutputs *outputs);

void proof_open_case(Work *work, const StoredResult *result);

/* Whether the message is such a case. It needs no preparing. */
bool message_is_proof_case(const Message *message);

/* Has the proof of that case sent, unless there is still nobody to get it. */
void proof_route_again(Work *work, Message *message);
