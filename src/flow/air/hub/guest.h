/* A guest is a partner that changes a house which is not its own, such as a warehouse that weighs.
 *
 * 1. Its file changes only the fields in which it differs from that guest's own last word. So no repeat of
 * the owner's or of any guest's undoes another's change.
 * 2. Its WeightCode is the unit of its own weights, and leaves the house's alone. So kilograms from a scale
 *    and pounds from an agent are never read as each other.
 * 3. Its CorporateCode only says who sent the file, and is not kept. */
#pragma once

#include "flow/air/rules/house.h"

typedef struct {
    const char *name;
    const House *house; /* As it is stored. */
    const House *said;  /* As the guest's message gives it. */
    Arena *arena;
} Guest;

/* Applies one of the message's records to the `fields` and `guest_words` of the house's. */
void guest_revise_record(const Guest *guest, HouseRecord *record, const HouseRecord *said);

/* Whether a field has its present value from a guest. */
bool guest_has_set(const HouseRecord *record, const char *field, Arena *arena);
