/* HTTP as a source. Each page of what a GET gives is an item, whose stamp is its digest, and which is kept:
 * so the engine takes a page that differs from the last in its place, and no other. */
#include "base/clock.h"
#include "connector/http/client.h"
#include "connector/http/http.h"
#include "connector/http/paging.h"

#include <inttypes.h>

/* The pages of one answer are in memory together. */
enum { MAX_HELD = 1 << 30 };

/* One pass over the pages. */
typedef struct {
    Arena *arena; /* Holds the walk itself. */
    Strs pages;
    int64_t size;
    GHashTable *visited;  /* Their URLs. */
    const char *next;     /* NULL at the end. */
    const char *obstacle; /* Why it ended before the last page; or NULL. */
} PageWalk;

typedef struct {
    HttpClient client;
    Easy easy;
    GString *body; /* Of the latest request. */
    bool too_big;

    PageWalk *unfinished;   /* One that the server interrupted by asking for a wait; or NULL. */
    const PageWalk *listed; /* Lasts as long as the arena of the latest listing. */
} HttpSource;

static size_t take_body(const char *bytes, size_t size, size_t count, void *user)
{
    HttpSource *self = user;
    size_t n = size * count;
    self->too_big = (int64_t)(self->body->len + n) > self->client.setup->max_file;
    if (self->too_big)
        return 0;
    string_append(self->body, (Str){bytes, n});
    return n;
}

static void *source_open(const ConnectorSetup *setup)
{
    HttpSource *self = g_new0(HttpSource, 1);
    client_init(&self->client, setup);
    easy_init(&self->easy, &self->client.options->access, setup);
    curl_easy_setopt(self->easy.curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(self->easy.curl, CURLOPT_WRITEDATA, self);
    return self;
}

static void source_close(void *data)
{
    HttpSource *self = data;
    if (self->unfinished)
        arena_free(self->unfinished->arena);
    easy_clear(&self->easy);
    client_clear(&self->client);
    g_free(self);
}

/* Returns whether it is worth making again with a new token. */
static bool request(HttpSource *self, PageWalk *walk, CURLcode *result)
{
    self->body = arena_string(walk->arena);
    self->too_big = false;
    struct curl_slist *headers = client_begin(&self->client, &self->easy, walk->next, NULL);
    *result = curl_easy_perform(self->easy.curl);
    curl_slist_free_all(headers);
    return client_note_answer(&self->client, &self->easy, self->client.grant.number);
}

static bool get(HttpSource *self, PageWalk *walk, long *status, GError **error)
{
    CURLcode result;
    if (request(self, walk, &result)) {
        if (!client_prepare(&self->client, error))
            return false;
        request(self, walk, &result);
    }

    curl_easy_getinfo(self->easy.curl, CURLINFO_RESPONSE_CODE, status);
    if (*status >= 300)
        return client_fail(&self->client, &self->easy, str_of_string(self->body), ERROR_AWAY, error);
    if (self->too_big)
        return fail(error, ERROR_AWAY,
                    "the answer has more than the %" PRId64 " bytes that max_file allows; raise that",
                    self->client.setup->max_file);
    return result == CURLE_OK || client_fail_transfer(&self->easy, result, ERROR_AWAY, error);
}

static Str header_values(const HttpSource *self, const char *name, Arena *arena)
{
    GString *values = arena_string(arena);
    struct curl_header *header;
    for (size_t i = 0; curl_easy_header(self->easy.curl, name, i, CURLH_HEADER, -1, &header) == CURLHE_OK;
         i++)
        g_string_append_printf(values, "%s%s", i > 0 ? "," : "", header->value);
    return str_of_string(values);
}

static bool find_next(const HttpSource *self, PageWalk *walk, const char **next, GError **error)
{
    PagingHeaders headers = {.link = header_values(self, "Link", walk->arena),
                             .next_page = header_values(self, "Next-Page", walk->arena),
                             .cursor = header_values(self, "Next-Page-Cursor", walk->arena)};
    if (!paging_next(&headers, self->client.url, walk->next, walk->arena, next, error))
        return false;
    /* Some servers end by naming the last page again. */
    if (*next && g_hash_table_contains(walk->visited, *next))
        *next = NULL;
    if (*next && (int64_t)walk->pages.n >= self->client.options->max_pages)
        return fail(error, ERROR_REFUSED, "`max_pages` allows %zu; raise that, or ask for less in the url",
                    walk->pages.n);
    if (*next && walk->size > MAX_HELD)
        return fail(error, ERROR_REFUSED, "the pages before it have over 1 GB; ask for less in the url");
    return true;
}

static bool take_page(HttpSource *self, PageWalk *walk, GError **error)
{
    enum { NO_CONTENT = 204 };
    long status;
    if (!get(self, walk, &status, error))
        return false;
    if (status == NO_CONTENT) {
        walk->next = NULL;
        return true;
    }
    list_add(walk->arena, &walk->pages, str_of_string(self->body));
    walk->size += (int64_t)self->body->len;
    g_hash_table_add(walk->visited, (void *)walk->next);

    g_autoptr(GError) obstacle = NULL;
    const char *next;
    walk->next = find_next(self, walk, &next, &obstacle) ? next : NULL;
    walk->obstacle = obstacle ? arena_strdup(walk->arena, obstacle->message) : NULL;
    return true;
}

static PageWalk *walk_new(const char *url)
{
    Arena *arena = arena_new();
    PageWalk *walk = arena_make(arena, PageWalk, 1);
    *walk = (PageWalk){.arena = arena, .visited = arena_table(arena), .next = arena_strdup(arena, url)};
    return walk;
}

/* After a wait that the server asked for, the walk goes on from where it was. To start again could meet the
 * same limit at the same page for ever. */
static const PageWalk *walk_pages(HttpSource *self, Arena *arena, GError **error)
{
    self->client.resume_at = 0;
    if (!client_prepare(&self->client, error))
        return NULL;
    PageWalk *walk = self->unfinished ? g_steal_pointer(&self->unfinished) : walk_new(self->client.url);
    bool works = true;
    while (works && walk->next)
        works = take_page(self, walk, error);
    if (!works && walk->pages.n > 0)
        g_prefix_error(error, "at page %zu, ", walk->pages.n + 1);

    if (!works && walk->pages.n > 0 && client_wait_left(&self->client) > 0)
        self->unfinished = walk;
    else
        arena_own(arena, walk->arena, (GDestroyNotify)arena_free);
    return works ? walk : NULL;
}

static bool source_check(void *data, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    const PageWalk *walk = walk_pages(data, arena, error);
    if (walk && walk->obstacle)
        return fail(error, ERROR_AWAY, "page %zu cannot be taken: %s", walk->pages.n + 1, walk->obstacle);
    return walk;
}

static int64_t source_asked_to_wait(void *data)
{
    return client_wait_left(&((const HttpSource *)data)->client);
}

/* The path of the URL as it is shown: /rates.csv, and then /rates-page2.csv. */
static const char *page_name(const char *url, size_t number, Arena *arena)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    const char *path = uri && *g_uri_get_path(uri) ? g_uri_get_path(uri) : "/";
    if (number == 1)
        return arena_strdup(arena, path);
    const char *last = strrchr(path, '/') + 1, *dot = strrchr(last, '.');
    Str stem = dot ? (Str){path, (size_t)(dot - path)} : str_of(path);
    return arena_printf(arena, "%.*s%spage%zu%s", STR_ARG(stem), *last ? "-" : "", number, dot ? dot : "");
}

/* A page that is out of reach is listed too. It cannot be read, and so raises an alert while the rest go on.
 */
static bool source_list(void *data, Arena *arena, SourceItems *items, GError **error)
{
    HttpSource *self = data;
    const PageWalk *walk = walk_pages(self, arena, error);
    self->listed = walk;
    if (!walk)
        return false;
    for (size_t i = 0; i < walk->pages.n; i++) {
        Str page = walk->pages.items[i];
        char *digest = g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)page.p, page.n);
        list_add(arena, items,
                 (SourceItem){.name = page_name(self->client.setup->url, i + 1, arena),
                              .stamp = arena_own(arena, digest, g_free),
                              .size = (int64_t)page.n,
                              .finished = true,
                              .serial = i});
    }
    if (walk->obstacle)
        list_add(arena, items,
                 (SourceItem){.name = arena_printf(arena, "Page %zu", walk->pages.n + 1),
                              .stamp = "",
                              .finished = true,
                              .serial = walk->pages.n});
    return true;
}

static bool source_read(void *data, const SourceItem *item, Sink *sink, void *user, GError **error)
{
    const PageWalk *walk = ((const HttpSource *)data)->listed;
    if (item->serial == walk->pages.n)
        return fail(error, ERROR_REFUSED, "%s", walk->obstacle);
    return sink(user, walk->pages.items[item->serial], error);
}

/* Pages that are out of reach may still be there, and must not count as new when they come back. */
static bool source_offers(void *data, const char *name G_GNUC_UNUSED, bool *offered,
                          GError **error G_GNUC_UNUSED)
{
    *offered = ((const HttpSource *)data)->listed->obstacle;
    return true;
}

static bool source_keeps(void *data G_GNUC_UNUSED)
{
    return true;
}

static bool source_remove(void *data G_GNUC_UNUSED, SourceItem *const *items G_GNUC_UNUSED,
                          size_t n G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return true;
}

const FileSource http_source = {
    .listed.connector = {.schemes = CHOICES("http", "https"),
                         .options = &http_source_shape,
                         .open = source_open,
                         .close = source_close,
                         .check = source_check,
                         .asked_to_wait = source_asked_to_wait},
    .listed.poll = 30 * SECOND,
    .listed.list = source_list,
    .listed.offers = source_offers,
    .listed.keeps = source_keeps,
    .listed.remove = source_remove,
    .read = source_read,
};
