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
    char message[CURL_ERROR_SIZE];
    int64_t moved, moved_at; /* The bytes of this transfer so far, and when they last grew. */
} Easy;

void easy_init(Easy *easy, const Access *access);
void easy_clear(Easy *easy);

/* Call before each transfer: it starts the time-out afresh. `password` may be NULL. */
void easy_begin(Easy *easy, const char *password);

/* For a CURLOPT_READFUNCTION: gives a parcel's bytes from *offset, and moves that on. Once *error is set, it
 * aborts the transfer. */
size_t easy_give(Parcel *parcel, int64_t *offset, char *buffer, size_t room, GError **error);

/* Says why a transfer failed and what to try next, and returns false. */
bool easy_fail(const Easy *easy, CURLcode result, ErrorCode code, GError **error);
