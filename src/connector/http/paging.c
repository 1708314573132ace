#include "connector/http/paging.h"

#define URI_FLAGS (G_URI_FLAGS_ENCODED | G_URI_FLAGS_PARSE_RELAXED)

/* As str_cut, but a separator between quotes or angle brackets does not count. */
static Str cut_outside_quotes(Str *rest, char separator)
{
    size_t n = 0;
    for (char closer = 0; n < rest->n && (closer || rest->p[n] != separator); n++) {
        char c = rest->p[n];
        if (closer == '"' && c == '\\')
            n++;
        else if (closer && c == closer)
            closer = 0;
        else if (!closer && (c == '"' || c == '<'))
            closer = c == '<' ? '>' : '"';
    }
    Str head = str_head(*rest, n);
    *rest = str_skip(*rest, n + 1);
    return str_trim(head);
}

static Str unwrap(Str text, char opener, char closer)
{
    bool is_wrapped = text.n >= 2 && text.p[0] == opener && text.p[text.n - 1] == closer;
    return is_wrapped ? (Str){text.p + 1, text.n - 2} : text;
}

static bool says_next(Str parameter)
{
    if (!str_is_word(str_trim(str_cut(&parameter, '=')), "rel"))
        return false;
    for (Str relations = unwrap(str_trim(parameter), '"', '"'); relations.n > 0;)
        if (str_is_word(str_cut(&relations, ' '), "next"))
            return true;
    return false;
}

/* RFC 8288. */
static Str next_in_links(Str links)
{
    while (links.n > 0) {
        Str link = cut_outside_quotes(&links, ',');
        Str target = unwrap(cut_outside_quotes(&link, ';'), '<', '>');
        while (link.n > 0)
            if (says_next(cut_outside_quotes(&link, ';')))
                return target;
    }
    return STR("");
}

static const char *with_cursor(const char *url, const char *cursor, Arena *arena)
{
    Str query = {url, strcspn(url, "#")};
    GString *next = arena_string(arena);
    string_append(next, str_cut(&query, '?'));
    g_string_append_c(next, '?');
    while (query.n > 0) {
        Str parameter = str_cut(&query, '&');
        if (!str_starts(parameter, STR("cursor=")))
            g_string_append_printf(next, "%.*s&", STR_ARG(parameter));
    }
    return g_string_append_uri_escaped(g_string_append(next, "cursor="), cursor, NULL, FALSE)->str;
}

static int port_of(GUri *uri)
{
    int usual = g_str_equal(g_uri_get_scheme(uri), "https") ? 443 : 80;
    return g_uri_get_port(uri) < 0 ? usual : g_uri_get_port(uri);
}

static bool same_origin(GUri *a, GUri *b)
{
    return g_str_equal(g_uri_get_scheme(a), g_uri_get_scheme(b)) && port_of(a) == port_of(b) &&
           str_equal_words(str_of(g_uri_get_host(a)), str_of(g_uri_get_host(b)));
}

/* GLib's removal of dot segments can leave a path without its first slash, which it then cannot write. */
static bool can_be_followed(GUri *uri)
{
    const char *path = g_uri_get_path(uri);
    return g_uri_get_host(uri) && !g_uri_get_userinfo(uri) && (*path == '\0' || *path == '/');
}

static bool resolve(const char *url, const char *link, Arena *arena, const char **next, GError **error)
{
    g_autoptr(GUri) base = g_uri_parse(url, URI_FLAGS, NULL);
    g_autoptr(GUri) target = base ? g_uri_parse_relative(base, link, URI_FLAGS, NULL) : NULL;
    if (!target || !can_be_followed(target))
        return fail(error, ERROR_REFUSED,
                    "the link to it is no URL that can be followed; ask the server's owner");
    if (!same_origin(base, target))
        return fail(error, ERROR_REFUSED,
                    "the link to it leads to another origin, %s://%s:%d, which must not get the sign-in; "
                    "change the url to that, or ask the server's owner",
                    g_uri_get_scheme(target), arena_visible(arena, str_of(g_uri_get_host(target))),
                    port_of(target));
    *next = arena_own(arena, g_uri_to_string_partial(target, G_URI_HIDE_FRAGMENT), g_free);
    return true;
}

/* A slash alone does not tell, since a cursor in base64 has them too. */
static bool is_link(const char *page)
{
    return *page == '/' || g_str_has_prefix(page, "./") || g_str_has_prefix(page, "../") ||
           strchr(page, '?') || strstr(page, "://");
}

bool paging_next(const PagingHeaders *headers, const char *first_url, const char *url, Arena *arena,
                 const char **next, GError **error)
{
    *next = NULL;
    Str link = next_in_links(headers->link);
    if (link.n > 0)
        return resolve(url, arena_copy(arena, link).p, arena, next, error);

    /* DCSA calls Next-Page a link, but its examples give a bare cursor, and servers follow either. */
    const char *page = arena_copy(arena, unwrap(str_trim(headers->next_page), '<', '>')).p;
    if (is_link(page))
        return resolve(url, page, arena, next, error);
    const char *cursor = arena_copy(arena, str_trim(headers->cursor)).p;
    if (*cursor || *page)
        *next = with_cursor(first_url, *cursor ? cursor : page, arena);
    return true;
}
