#include "engine/upkeep/notice.h"

#include "base/clock.h"
#include "engine/deliver/delivery.h"
#include "engine/tables/body.h"
#include "engine/tables/endpoint.h"

#include <jansson.h>

enum {
    BURST = 5, /* So many notices may leave at once, before `pace` holds the next. */
    MOST_TOLD = 10000,
    MOST_LISTED = 100,
    MOST_OF_A_KIND = 20,
    SUBJECT_CHARACTERS = 150,
};

typedef struct {
    int64_t id;
    const char *flow, *subject, *text;
    int64_t raised, ended;
} News;

typedef LIST_OF(News) NewsList;

#define SELECT_NEWS "SELECT id, flow, subject, text, raised, ended FROM alerts WHERE "

static NewsList read_news(Rows rows, Arena *arena)
{
    NewsList list = {0};
    for (News news;
         rows_next(&rows, &news.id, &news.flow, &news.subject, &news.text, &news.raised, &news.ended);)
        list_add(arena, &list, news);
    return list;
}

static NewsList untold_starts(Tx *tx, const Config *config, int64_t most)
{
    return read_news(db_query(tx,
                              SELECT_NEWS "told = 0 AND ended IS NULL AND (subject NOT LIKE 'endpoint %' "
                                          "OR raised <= :lasting) ORDER BY id LIMIT :n",
                              PARAM(lasting, clock_now() - config->alerts.failing_for), PARAM(n, most)),
                     tx_arena(tx));
}

static NewsList untold_ends(Tx *tx, int64_t most)
{
    return read_news(
        db_query(tx, SELECT_NEWS "told = 1 AND ended IS NOT NULL ORDER BY id LIMIT :n", PARAM(n, most)),
        tx_arena(tx));
}

/* How long it takes until the notices so far have all had their `pace`. */
static int64_t pace_owed(Tx *tx, const Config *config)
{
    int64_t owed = db_number(tx, "SELECT paid FROM pace") - clock_now();
    bool clock_went_back = owed / BURST > config->alerts.pace;
    return clock_went_back ? 0 : MAX(owed, 0);
}

bool notice_is_due(Tx *tx, const Config *config)
{
    return config->own.endpoints[ROLE_TO].n > 0 &&
           pace_owed(tx, config) / (BURST - 1) <= config->alerts.pace &&
           (untold_starts(tx, config, 1).n > 0 || untold_ends(tx, 1).n > 0);
}

/* The starts or the ends, as one endpoint hears of them. */
typedef struct {
    NewsList listed;
    size_t n;
} Section;

static Str kind_of(const News *news)
{
    return (Str){news->subject, strcspn(news->subject, " ")};
}

/* A storm of one kind must not crowd out the rest. */
static Section section_for(const Endpoint *to, const NewsList *all, Arena *arena)
{
    const char *own_trouble = endpoint_subject(to->id, arena);
    Section section = {0};
    for (const News *news = all->items; news < all->items + all->n; news++) {
        if (g_str_equal(news->subject, own_trouble))
            continue;
        section.n++;
        size_t alike = 0;
        for (const News *other = section.listed.items; other < section.listed.items + section.listed.n;
             other++)
            alike += g_str_equal(other->flow, news->flow) && str_equal(kind_of(other), kind_of(news));
        if (alike < MOST_OF_A_KIND && section.listed.n < MOST_LISTED)
            list_add(arena, &section.listed, *news);
    }
    return section;
}

static const char *headline(const News *news, Arena *arena)
{
    return arena_visible(
        arena, str_of(arena_printf(arena, "%s%s%s", news->flow, *news->flow ? ": " : "", news->text)));
}

static const char *subject_of(const Section *raised, const Section *ended, Arena *arena)
{
    const Section *first = raised->n > 0 ? raised : ended;
    const char *line = headline(first->listed.items, arena);
    g_autofree char *start = g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), SUBJECT_CHARACTERS));
    size_t more = raised->n + ended->n - 1;
    return arena_printf(arena, "%s: %s%s", first == raised ? "Alert" : "Resolved", start,
                        more > 0 ? arena_printf(arena, " (and %zu more)", more) : "");
}

static void append_section(GString *text, const char *heading, const Section *section, Arena *arena)
{
    if (section->n == 0)
        return;
    g_string_append_printf(text, "%s:\n", heading);
    for (const News *news = section->listed.items; news < section->listed.items + section->listed.n; news++)
        g_string_append_printf(text, "  %s  %s\n", clock_iso(news->ended ? news->ended : news->raised, arena),
                               headline(news, arena));
    if (section->n > section->listed.n)
        g_string_append_printf(text, "  and %zu more\n", section->n - section->listed.n);
    g_string_append_c(text, '\n');
}

static Str as_text(const Config *config, const Section *raised, const Section *ended, Arena *arena)
{
    GString *text = arena_string(arena);
    append_section(text, "Began", raised, arena);
    append_section(text, "Resolved", ended, arena);
    g_string_append_printf(text, "See %s for how things stand now.\n",
                           config->public_url ? config->public_url : "the console or `crossdock status`");
    return str_of_string(text);
}

static json_t *section_json(const Section *section, Arena *arena)
{
    json_t *list = json_array();
    for (const News *news = section->listed.items; news < section->listed.items + section->listed.n; news++)
        json_array_append_new(list, json_pack("{sI ss ss% ss ss ss?}", "id", (json_int_t)news->id, "flow",
                                              news->flow, "kind", news->subject, kind_of(news).n, "text",
                                              news->text, "raised", clock_iso(news->raised, arena), "ended",
                                              news->ended ? clock_iso(news->ended, arena) : NULL));
    return list;
}

static Str as_json(const char *subject, const Section *raised, const Section *ended, Arena *arena)
{
    json_auto_t *json = json_pack("{ss so sI so sI}", "text", subject, "raised", section_json(raised, arena),
                                  "raised_count", (json_int_t)raised->n, "ended", section_json(ended, arena),
                                  "ended_count", (json_int_t)ended->n);
    return str_of(arena_own(arena, json_dumps(json, JSON_COMPACT), free));
}

/* Returns whether there was anything to tell it. */
static bool tell(Tx *tx, const Config *config, const Endpoint *to, const NewsList *starts,
                 const NewsList *ends)
{
    Arena *arena = tx_arena(tx);
    Section raised = section_for(to, starts, arena), ended = section_for(to, ends, arena);
    if (raised.n + ended.n == 0)
        return false;
    const char *subject = subject_of(&raised, &ended, arena);
    bool in_words = to->plugin.destination->reaches_people;
    int64_t body = body_put(tx, in_words ? as_text(config, &raised, &ended, arena)
                                         : as_json(subject, &raised, &ended, arena));
    const char *name =
        arena_printf(arena, "%s_alerts.%s", sequence_text(body, arena), in_words ? "txt" : "json");
    Output notice = {.name = name,
                     .keys = {&STR("alerts"), 1},
                     .media_type = in_words ? NULL : MEDIA_TYPE_JSON,
                     .letter.subject = subject};
    delivery_queue(tx, to, &notice, body);
    return true;
}

static void mark_told(Tx *tx, const NewsList *list)
{
    Ints ids = {0};
    for (size_t i = 0; i < list->n; i++)
        list_add(tx_arena(tx), &ids, list->items[i].id);
    db_exec(tx, "UPDATE alerts SET told = told + 1 WHERE id IN :ids", db_ints(&ids));
}

void notice_queue(Tx *tx, const Config *config)
{
    if (!notice_is_due(tx, config))
        return;
    NewsList starts = untold_starts(tx, config, MOST_TOLD), ends = untold_ends(tx, MOST_TOLD);
    mark_told(tx, &starts);
    mark_told(tx, &ends);

    const Endpoints *to = &config->own.endpoints[ROLE_TO];
    bool told_any = false;
    for (size_t i = 0; i < to->n; i++)
        told_any |= tell(tx, config, to->items[i], &starts, &ends);
    if (!told_any)
        return;
    int64_t paid = clock_now() + pace_owed(tx, config) + config->alerts.pace;
    db_exec(tx, "DELETE FROM pace");
    db_exec(tx, "INSERT INTO pace VALUES (:paid)", paid);
}
