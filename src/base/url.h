/* An endpoint's URL may hold a secret: a signed link has it in its query, and a webhook in its path. So a URL
 * is shown and stored without those, and known by a digest. A folder's path passes for a URL with no secret.
 */
#pragma once

#include "base/arena.h"

typedef enum { URL_SHOW_PATH, URL_SHOW_HOST } UrlShowing;

/* The start of a URL: never its query, and with URL_SHOW_HOST not its path either. */
const char *url_shown(const char *url, UrlShowing showing, Arena *arena);

/* Text with each URL in it cut as url_shown does. */
const char *url_cut_all(const char *text, UrlShowing showing, Arena *arena);

/* Text with stars for each piece of `url` that `shown` lacks, for a server's words may quote the request. */
const char *url_redact(const char *text, const char *url, const char *shown, Arena *arena);

/* Tells a URL from all others, and gives none of it away. */
const char *url_identity(const char *url, Arena *arena);

/* Whether two identities are those of URLs that differ at most in their query. */
bool url_identities_share_path(const char *a, const char *b);
