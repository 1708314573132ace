#include "engine/tables/scrub.h"

#include "base/url.h"

/* A column of words. Its table has an `id` and a `flow`. */
typedef struct {
    const char *table, *name;
} Column;

static const Column naming_urls[] = {{"alerts", "text"}, {"audit", "action"}, {"arrivals", "source"}, {0}};
static const Column quoting_servers[] = {
    {"alerts", "text"}, {"endpoints", "error"}, {"deliveries", "note"}, {0}};

/* The hub's own flow has no name. */
static UrlShowing showing_in(const char *flow)
{
    return *flow ? URL_SHOW_PATH : URL_SHOW_HOST;
}

static void rewrite(Tx *tx, const Column *column, int64_t id, const char *old, const char *new)
{
    if (!g_str_equal(old, new))
        db_exec(
            tx,
            arena_printf(tx_arena(tx), "UPDATE %s SET %s = :new WHERE id = :id", column->table, column->name),
            new, id);
}

/* A batch at a time, since every arrival of a store may have come from one such URL. */
static void cut_urls(Tx *tx, const Column *column)
{
    enum { BATCH = 5000 };
    const char *sql = arena_printf(tx_arena(tx),
                                   "SELECT id, flow, %s FROM %s WHERE id > :after AND %s LIKE '%%://%%' "
                                   "ORDER BY id LIMIT :n",
                                   column->name, column->table, column->name);
    int64_t id = 0;
    for (size_t n = BATCH; n == BATCH;) {
        g_autoptr(Arena) arena = arena_new();
        Arena *lasting = tx_swap_arena(tx, arena);
        Rows rows = db_query(tx, sql, PARAM(after, id), PARAM(n, BATCH));
        for (const char *flow, *text; rows_next(&rows, &id, &flow, &text);)
            rewrite(tx, column, id, text, url_cut_all(text, showing_in(flow), arena));
        n = rows.n;
        tx_swap_arena(tx, lasting);
    }
}

/* A notice is small enough to be all tail. It may tell of any flow, the hub's own among them. */
static Rows read_notices(Tx *tx)
{
    return db_query(
        tx,
        "SELECT b.id, b.tail, d.id, COALESCE(d.subject, '') FROM deliveries d JOIN bodies b ON b.id = d.body "
        "WHERE d.flow = '' AND b.size = length(b.tail)");
}

typedef struct {
    int64_t body, delivery;
    const char *text, *subject;
} Notice;

static bool next_notice(Rows *rows, Notice *notice, Arena *arena)
{
    Str tail;
    if (!rows_next(rows, &notice->body, &tail, &notice->delivery, &notice->subject))
        return false;
    notice->text = arena_copy(arena, tail).p;
    return true;
}

static void rewrite_notice(Tx *tx, const Notice *notice, const char *text, const char *subject)
{
    if (!g_str_equal(notice->text, text))
        db_exec(tx, "UPDATE bodies SET size = :size, tail = :tail WHERE id = :id", PARAM(size, strlen(text)),
                PARAM(tail, db_blob(str_of(text))), PARAM(id, notice->body));
    rewrite(tx, &(Column){"deliveries", "subject"}, notice->delivery, notice->subject, subject);
}

static void cut_urls_in_notices(Tx *tx)
{
    Arena *arena = tx_arena(tx);
    Rows rows = read_notices(tx);
    for (Notice notice; next_notice(&rows, &notice, arena);)
        rewrite_notice(tx, &notice, url_cut_all(notice.text, URL_SHOW_HOST, arena),
                       url_cut_all(notice.subject, URL_SHOW_HOST, arena));
}

static void redact_notices(Tx *tx, const char *url, const char *shown)
{
    g_autoptr(Arena) arena = arena_new();
    Arena *lasting = tx_swap_arena(tx, arena);
    Rows rows = read_notices(tx);
    for (Notice notice; next_notice(&rows, &notice, arena);)
        if (strstr(notice.text, " HTTP ") || strstr(notice.text, url))
            rewrite_notice(tx, &notice, url_redact(notice.text, url, shown, arena),
                           url_redact(notice.subject, url, shown, arena));
    tx_swap_arena(tx, lasting);
}

static void redact_answers(Tx *tx, const char *flow, const char *url, const char *shown)
{
    Arena *arena = tx_arena(tx);
    for (const Column *column = quoting_servers; column->table; column++) {
        const char *sql =
            arena_printf(arena, "SELECT id, %s FROM %s WHERE flow = :flow AND %s LIKE '%% HTTP %%'",
                         column->name, column->table, column->name);
        Rows rows = db_query(tx, sql, flow);
        const char *text;
        for (int64_t id; rows_next(&rows, &id, &text);)
            rewrite(tx, column, id, text, url_redact(text, url, shown, arena));
    }
    redact_notices(tx, url, shown);
}

void scrub_store(Tx *tx)
{
    Arena *arena = tx_arena(tx);
    for (const Column *column = naming_urls; column->table; column++)
        cut_urls(tx, column);
    cut_urls_in_notices(tx);

    Rows rows = db_query(tx, "SELECT id, flow, url FROM endpoints");
    const char *flow, *url;
    for (int64_t id; rows_next(&rows, &id, &flow, &url);) {
        const char *shown = url_shown(url, showing_in(flow), arena);
        db_exec(tx, "UPDATE endpoints SET url = :shown, identity = :identity WHERE id = :id", shown,
                PARAM(identity, url_identity(url, arena)), id);
        if (!g_str_equal(url, shown))
            redact_answers(tx, flow, url, shown);
    }
}

void scrub_endpoint(Tx *tx, const char *flow, const char *url, const char *shown)
{
    for (const Column *column = naming_urls; column->table; column++)
        db_exec(tx,
                arena_printf(tx_arena(tx),
                             "UPDATE %s SET %s = replace(%s, :url, :shown) WHERE flow = :flow "
                             "AND %s <> replace(%s, :url, :shown)",
                             column->table, column->name, column->name, column->name, column->name),
                url, shown, flow);
    redact_answers(tx, flow, url, shown);
}
