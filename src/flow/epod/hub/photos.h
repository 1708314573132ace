/* Drivers' photos in the store, by their SHA-256. All epod flows share them.
 *
 * A photo comes before the result that names it, and until then it is loose.
 *
 * 1. A driver's loose photos have a quota, and each is removed 30 days after it was last sent.
 * 2. A photo that a result names is never removed, whichever of the two came first.
 * 3. Nor is it refused, unless the result is doubtful. It is then held: it counts towards the quota as if it
 *    were loose, until the office settles that result. */
#pragma once

#include "engine/flow.h"
#include "flow/epod/hub/hub.h"

typedef struct {
    const char *digest, *driver;
    const Draft *bytes;
    int64_t quota; /* For the driver's loose photos. */
} PhotoUpload;

/* Returns false, and stores nothing, if the photo would be loose or held, and take its driver past the quota.
 */
bool photo_store(Tx *tx, const PhotoUpload *upload);

/* A photo's body, or 0 if it has not come. */
int64_t photo_body(Tx *tx, const char *digest);

/* Makes the photos that a proof names permanent, with those that have yet to come. */
void photos_keep_for(Tx *tx, const json_t *proof);

/* For a doubtful result: its photos stay, and go on counting towards the quota. */
void photos_hold_for(Tx *tx, const json_t *proof);

/* Removes a few loose photos that are old. Returns whether to go on. */
bool photos_prune(Work *work);
