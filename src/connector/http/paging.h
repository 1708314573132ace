/* How an answer names its next page: by `Link: <URL>; rel=next`, or by DCSA's `Next-Page` or
 * `Next-Page-Cursor`. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

/* The values of those headers, each empty if there was none. Several of `Link` are joined by commas. */
typedef struct {
    Str link, next_page, cursor;
} PagingHeaders;

/* Gives the URL of the page after that at `url`, or NULL. One on another origin fails with ERROR_REFUSED,
 * since the sign-in would go there too. A cursor is put into `first_url`. */
bool paging_next(const PagingHeaders *headers, const char *first_url, const char *url, Arena *arena,
                 const char **next, GError **error);
