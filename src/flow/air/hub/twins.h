/* A sender's house number on two masters. Mostly the house has been moved to another flight, and no file says
 * that it has left the first. The later house names the other master as its `twin`, and has the alert.
 *
 * A sender is an owner and a CorporateCode, so each agent has its own numbers. */
#pragma once

#include "flow/air/hub/stored.h"

/* A house that has just been loaded or restored. */
typedef struct {
    House house;
    const char *owner;
    Message *message; /* To warn; or NULL. */
} TwinCandidate;

typedef LIST_OF(TwinCandidate) TwinCandidates;

/* Once they are saved: raises an alert for each whose number is on another master. */
void twins_find(Work *work, const TwinCandidates *twin_candidates);

/* Ends the alerts that name this house, on either side. Returns the other houses that had one. */
StoredHouses twins_part(Work *work, const StoredHouse *stored);

/* The other masters of those alerts. */
Strs twins_masters(Work *work, const StoredHouse *stored);
