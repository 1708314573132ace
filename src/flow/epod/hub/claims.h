/* Claims in the store, and their cases in the hospital. Such a case is a load's JSON with the member `only`,
 * which names the one job that it is about, or is empty for the driver. */
#pragma once

#include "flow/epod/hub/hub.h"

/* A case's key is its load's id, one of these, and after the first its job's id. So no plan for the load
 * closes it unawares. */
#define CLAIM_KEY_JOB ", job "
#define CLAIM_KEY_DRIVER ", driver"

Str claim_key(const char *load, const char *job, Arena *arena);

/* Adds those of the load, and those of the jobs in the workset. */
void claims_fetch(Work *work, Workset *set, const char *load);

/* Opens and closes their cases too. */
void claims_save(Work *work, const Workset *set, const Message *message);

/* For a job whose lock has ended: runs again the cases that waited for that. */
void claims_retry(Work *work, const Job *job);

/* All that the hospital has of a load, as the API gives it. */
json_t *cases_of_load(Work *work, const char *load);
