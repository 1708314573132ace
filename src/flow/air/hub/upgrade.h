/* What a store from release 0.1.0 needs. */
#pragma once

#include "flow/air/hub/masters.h"

/* That release gave a master the route of its first house, onward airport and all. So the job looks once at
 * each of its masters, under this key, and corrects the FHLs of those whose flights have yet to arrive. */
#define UPGRADE_MARK STR("routes of earlier masters")

/* Marks that key if there is any such master. */
void upgrade_enrol(Work *work);

/* Some that have yet to be looked at. */
Strs upgrade_unchecked(Work *work);

typedef enum {
    UPGRADE_LEAVE,
    UPGRADE_CORRECT,
    UPGRADE_ASK, /* Its route was wrong, and it is recent, but no house says when it arrives. */
} UpgradeStep;

UpgradeStep upgrade_step(Work *work, const StoredMaster *master, const StoredHouses *stored);

void upgrade_note_checked(Work *work, const Strs *masters);

/* Nor did it keep what files had said of figures that an operator entered. The first file to bring them is
 * taken to repeat that: this gives the house for it to revise. */
House upgrade_assume_repeat(const StoredHouse *stored, const House *prepared, const Message *message,
                            Arena *arena);

/* Once the house is revised: warns if that kept other figures than the file's. */
void upgrade_end_assumption(StoredHouse *stored, Message *message);
