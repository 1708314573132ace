/* Rolls files up into houses: manifests in any form, FHL messages and airlines' replies.
 *
 * 1. The house is the unit: an error in any record rejects all of that house's records in that file.
 * 2. A record whose key cannot be read is rejected alone.
 * 3. A file gives a house one GDS. With two that differ, nothing tells which is meant.
 * 4. A house counts once, and as rejected only if none of it loaded.
 * 5. A warning about a key or a whole house comes once, at its first record.
 *
 * Time is linear in the input, whatever the order of its records. */
#pragma once

#include "base/progress.h"
#include "flow/air/rules/missing.h"
#include "flow/air/rules/reply.h"
#include "flow/air/rules/rules.h"

typedef enum {
    INTAKE_COUNT, /* Some 70 bytes a house, and no record is kept. */
    INTAKE_KEEP,  /* Houses and references are kept. */
} IntakeMode;

typedef struct {
    int64_t records, complete, incomplete, rejected;
} IntakeTally;

typedef LIST_OF(Reply) Replies;

typedef struct Intake Intake;

Intake *intake_new(const AirRules *rules, IntakeMode mode, Arena *arena, Problems *problems);

/* `progress` may be NULL. */
void intake_read(Intake *intake, Input *input, Progress *progress);

/* After the last file: counts the houses, and warns of those that are incomplete. */
IntakeTally intake_tally(Intake *intake);

/* Those that loaded, in the order of their first records. */
Houses intake_houses(const Intake *intake);

/* For INTAKE_KEEP: those of which nothing loaded, as far as their masters could be read or inferred. */
Refusals intake_refusals(const Intake *intake);

/* The key, if all the records that have one have the same, whether they loaded or not; or NULL. */
const HouseKey *intake_only_key(const Intake *intake);

/* The masters, house numbers and tracking ids that could be read, even in bad records. */
Strs intake_references(const Intake *intake);

Replies intake_replies(const Intake *intake);
