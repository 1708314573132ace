/* What a GET and a POST share: the sign-in, the server's wish to be left alone, and the words for a failure.
 */
#pragma once

#include "connector/easy.h"
#include "connector/http/options.h"

/* Times are on the steady clock. */
typedef struct {
    const ConnectorSetup *setup;
    const HttpOptions *options;

    Arena *secrets;                     /* Holds the next three. */
    const char *url, *password, *token; /* The last two may be NULL. */

    OAuthGrant grant;
    int64_t resume_at; /* Until when the server has asked to be left alone. */
} HttpClient;

void client_init(HttpClient *client, const ConnectorSetup *setup);
void client_clear(HttpClient *client);

/* Reads the secrets afresh, and asks for a token if one is needed. Fails with ERROR_AWAY. */
bool client_prepare(HttpClient *client, GError **error);

/* Readies a handle for one request, with the endpoint's headers after `headers`, which may be NULL. Returns
 * them all, to be freed once the request has ended. */
struct curl_slist *client_begin(const HttpClient *client, Easy *easy, const char *url,
                                struct curl_slist *headers);

/* Learns from the answer to a request that began under that `grant_number`. Returns whether the server
 * refused a token that can be replaced, so that the request is worth making again after client_prepare. */
bool client_note_answer(HttpClient *client, const Easy *easy, int64_t grant_number);

/* How much is left of the time that a Retry-After asked for; or 0. */
int64_t client_wait_left(const HttpClient *client);

/* Tells of a status that is not 2xx, with the start of the server's text, and returns false. */
bool client_fail(const HttpClient *client, const Easy *easy, Str answer, ErrorCode code, GError **error);

/* Tells of a request that got no status, and returns false. A refused sign-in is ERROR_AWAY, whatever `code`.
 */
bool client_fail_transfer(const Easy *easy, CURLcode result, ErrorCode code, GError **error);

/* So much of an answer is searched for secrets before its start is shown. */
enum { CLIENT_MAX_ANSWER = 4096 };
