/* A libcurl handle as every connector wants it: whom it trusts, how long it waits, whom it signs in as, and
 * what to tell a person when it fails. */
#pragma once

#include "connector/access.h"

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

/* Puts every option back to what easy_init left, and keeps the connections. */
void easy_reset(Easy *easy);

/* Call before each transfer: it starts the time-out afresh. `password` may be NULL. */
void easy_begin(Easy *easy, const char *password);

/* Says why a transfer failed and what to try next, and returns false. */
bool easy_fail(const Easy *easy, CURLcode result, ErrorCode code, GError **error);
