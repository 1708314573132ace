/* The headers that name an answer's next page, one on each line: whatever they say, it is on the same origin.
 */
#include "fuzz.h"

#include "connector/http/paging.h"

#define URL "https://api.example.com/events?limit=1"

const void *fuzz_prepare(G_GNUC_UNUSED Arena *lasting)
{
    return NULL;
}

void fuzz_try(G_GNUC_UNUSED const void *prepared, Str bytes, Arena *arena)
{
    PagingHeaders headers = {0};
    headers.link = str_cut(&bytes, '\n');
    headers.next_page = str_cut(&bytes, '\n');
    headers.cursor = str_cut(&bytes, '\n');
    const char *next;
    if (!paging_next(&headers, URL, URL, arena, &next, NULL) || !next)
        return;
    g_autoptr(GUri) uri = g_uri_parse(next, G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED, NULL);
    require(uri && str_is_word(str_of(g_uri_get_host(uri)), "api.example.com"));
}
