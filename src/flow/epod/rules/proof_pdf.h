/* A proof of delivery as a PDF, for the customer. */
#pragma once

#include "flow/epod/rules/plan.h"

typedef struct {
    const json_t *result; /* As it goes to `to`. */
    const Plan *job;      /* As it was planned when the result came; NULL if there was none. */
    const Plan *seen;     /* As the driver had it; NULL if that is not known. */
    const char *vehicle, *company;

    /* Gives a photo's bytes in `arena`; none if it has not come. */
    Str (*photo)(void *user, const char *digest, Arena *arena);
    void *user;
} ProofPdf;

Str proof_pdf_render(const ProofPdf *proof, Arena *arena);
