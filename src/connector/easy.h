/* A libcurl handle as every connector wants it: whom it trusts, how long it waits, whom it signs in as, and
 * what to tell a person when it fails. */
#pragma once

#include "connector/access.h"
#include "engine/connector.h"

#include <curl/curl.h>

/* libcurl keeps its address, so it must not move. */
typedef struct {
    CURL *curl;
    const Access *access;
    const ConnectorSetup *stoppable; /* As for access_yields_to_stop. Its owner may change it. */
    char message[CURL_ERROR_SIZE];
    int64_t moved, moved_at; /* The bytes of this transfer so far, and when they last grew. */
} Easy;

void easy_init(Easy *easy, const Access *access, const ConnectorSetup *stoppable);
void easy_clear(Easy *easy);

/* Call before each transfer: it starts the time-out afresh. `password` may be NULL. */
void easy_begin(Easy *easy, const char *password);

/* For a CURLOPT_READFUNCTION: gives a parcel's bytes from *offset, and moves that on. Once *error is set, it
 * aborts the transfer. */
size_t easy_give(Parcel *parcel, int64_t *offset, char *buffer, size_t room, GError **error);

/* These three are for a handle that has connected with CURLOPT_CONNECT_ONLY. */
int easy_descriptor(const Easy *easy);

/* Gives CURLE_AGAIN if the server takes nothing for the timeout. */
CURLcode easy_write(const Easy *easy, Str bytes);

/* Gives CURLE_AGAIN if nothing has come when the steady clock reads `until`, and CURLE_GOT_NOTHING if the
 * server has hung up. *bytes is in `buffer`, and is empty unless it succeeds. */
CURLcode easy_read(const Easy *easy, int64_t until, char *buffer, size_t room, Str *bytes);

/* Says why a transfer failed and what to try next, and returns false. */
bool easy_fail(const Easy *easy, CURLcode result, ErrorCode code, GError **error);
