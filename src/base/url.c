#include "base/url.h"

/* A shorter piece of a URL is more likely an ordinary word than a secret. */
enum { SHORTEST_SECRET = 6 };

static size_t shown_length(const char *url, UrlShowing showing)
{
    const char *separator = strstr(url, "://");
    if (!separator)
        return strlen(url);
    const char *host = separator + strlen("://");
    return (size_t)(host - url) + strcspn(host, showing == URL_SHOW_HOST ? "/?" : "?");
}

const char *url_shown(const char *url, UrlShowing showing, Arena *arena)
{
    return arena_copy(arena, (Str){url, shown_length(url, showing)}).p;
}

const char *url_cut_all(const char *text, UrlShowing showing, Arena *arena)
{
    GString *cut = arena_string(arena);
    for (const char *url; (url = strstr(text, "://"));) {
        size_t length = strcspn(url, " \n\"\\");
        /* A colon or a comma after a URL belongs to the sentence. */
        if (strchr(":,", url[length - 1]))
            length--;
        string_append(cut, (Str){text, (size_t)(url - text) + MIN(length, shown_length(url, showing))});
        text = url + length;
    }
    return g_string_append(cut, text)->str;
}

static void star_out(GString *text, const char *secret)
{
    g_autofree char *decoded = g_uri_unescape_string(secret, NULL);
    g_string_replace(text, secret, "***", 0);
    if (decoded)
        g_string_replace(text, decoded, "***", 0);
}

const char *url_redact(const char *text, const char *url, const char *shown, Arena *arena)
{
    GString *redacted = g_string_assign(arena_string(arena), text);
    const char *hidden = str_skip(str_of(url), strlen(shown)).p;
    if (strlen(hidden) > 1)
        star_out(redacted, strlen(hidden) > SHORTEST_SECRET ? hidden + 1 : hidden);
    g_auto(GStrv) pieces = g_strsplit_set(hidden, "/?&=", -1);
    for (char **piece = pieces; *piece; piece++)
        if (strlen(*piece) >= SHORTEST_SECRET)
            star_out(redacted, *piece);
    return redacted->str;
}

const char *url_identity(const char *url, Arena *arena)
{
    gssize to_query = (gssize)shown_length(url, URL_SHOW_PATH);
    g_autofree char *path = g_compute_checksum_for_string(G_CHECKSUM_SHA256, url, to_query);
    g_autofree char *whole = g_compute_checksum_for_string(G_CHECKSUM_SHA256, url, -1);
    return arena_printf(arena, "%s %s", path, whole);
}

bool url_identities_share_path(const char *a, const char *b)
{
    return strncmp(a, b, strcspn(a, " ") + 1) == 0;
}
