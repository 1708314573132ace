#include "flow/epod/hub/photos.h"

#include "base/clock.h"
#include "format/json/values.h"

#define LOOSE_PHOTO_LIFE (30 * G_TIME_SPAN_DAY)

enum {
    LEAST_PHOTO_SIZE = 64 * 1024, /* A smaller one counts as this, so the quota limits their number too. */
    ROWS_A_STEP = 100,
};

int64_t photo_body(Tx *tx, const char *digest)
{
    return db_number(tx, "SELECT body FROM epod_photos WHERE digest = :digest", digest);
}

/* After an upgrade. While it holds, a photo that seems loose may belong to a proof. */
static bool has_unread_results(Tx *tx)
{
    return db_number(tx, "SELECT 1 FROM epod_unread_results LIMIT 1");
}

/* Returns false if the driver has no room for it. */
static bool add_loose(Tx *tx, const PhotoUpload *upload, bool held, int64_t now)
{
    int64_t size = MAX(draft_size(upload->bytes), LEAST_PHOTO_SIZE);
    int64_t used = db_number(
        tx, "SELECT CAST(SUM(size) AS BIGINT) FROM epod_loose_photos WHERE driver = :driver", upload->driver);
    if (used + size > upload->quota && !has_unread_results(tx))
        return false;
    db_exec(tx, "INSERT INTO epod_loose_photos VALUES (:digest, :driver, :size, :now, :held)", upload->digest,
            upload->driver, size, now, held);
    return true;
}

bool photo_store(Tx *tx, const PhotoUpload *upload)
{
    int64_t now = clock_now();
    if (photo_body(tx, upload->digest)) {
        db_exec(tx, "UPDATE epod_loose_photos SET received = :now WHERE digest = :digest", now,
                upload->digest);
        return true;
    }
    Rows rows = db_query(tx, "SELECT held FROM epod_awaited_photos WHERE digest = :digest", upload->digest);
    bool held = false;
    bool is_awaited = rows_next(&rows, &held);
    if ((!is_awaited || held) && !add_loose(tx, upload, held, now))
        return false;
    if (is_awaited)
        db_exec(tx, "DELETE FROM epod_awaited_photos WHERE digest = :digest", upload->digest);
    db_exec(tx, "INSERT INTO epod_photos VALUES (:digest, :body, :driver, :now)", upload->digest,
            PARAM(body, draft_save(tx, upload->bytes)), upload->driver, now);
    return true;
}

void photos_keep_for(Tx *tx, const json_t *proof)
{
    EACH_IN (photo, json_object_get(proof, "photos")) {
        const char *digest = json_string_value(photo);
        if (photo_body(tx, digest))
            db_exec(tx, "DELETE FROM epod_loose_photos WHERE digest = :digest", digest);
        else
            db_exec(tx,
                    "INSERT INTO epod_awaited_photos VALUES (:digest, 0) ON CONFLICT (digest) DO UPDATE SET "
                    "held = 0",
                    digest);
    }
}

void photos_hold_for(Tx *tx, const json_t *proof)
{
    EACH_IN (photo, json_object_get(proof, "photos")) {
        const char *digest = json_string_value(photo);
        if (photo_body(tx, digest))
            db_exec(tx, "UPDATE epod_loose_photos SET held = 1 WHERE digest = :digest", digest);
        else
            db_exec(tx, "INSERT INTO epod_awaited_photos VALUES (:digest, 1) ON CONFLICT DO NOTHING", digest);
    }
}

/* Keeps the photos of a few results from before the upgrade. Returns whether there were any. */
static bool read_old_results(Tx *tx)
{
    Ints ids = rows_numbers(
        db_query(tx, "SELECT id FROM epod_unread_results ORDER BY id LIMIT :n", PARAM(n, ROWS_A_STEP)),
        tx_arena(tx));
    if (ids.n == 0)
        return false;
    Rows rows = db_query(tx, "SELECT proof FROM epod_results WHERE id IN :ids", db_ints(&ids));
    for (Str text; rows_next(&rows, &text);) {
        json_auto_t *proof = json_loadb(text.p, text.n, 0, NULL);
        photos_keep_for(tx, proof);
    }
    db_exec(tx, "DELETE FROM epod_unread_results WHERE id IN :ids", db_ints(&ids));
    return true;
}

bool photos_prune(Work *work)
{
    Tx *tx = work->tx;
    if (read_old_results(tx))
        return true;
    Rows rows = db_query(tx,
                         "SELECT digest FROM epod_loose_photos WHERE held = 0 AND received < :before ORDER "
                         "BY received LIMIT :n",
                         PARAM(before, work->now - LOOSE_PHOTO_LIFE), PARAM(n, ROWS_A_STEP));
    for (const char *digest; rows_next(&rows, &digest);) {
        body_retire(tx, photo_body(tx, digest));
        db_exec(tx, "DELETE FROM epod_photos WHERE digest = :digest", digest);
        db_exec(tx, "DELETE FROM epod_loose_photos WHERE digest = :digest", digest);
    }
    return rows.n == ROWS_A_STEP;
}
