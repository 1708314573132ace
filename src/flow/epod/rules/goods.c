#include "flow/epod/rules/goods.h"

#include "format/json/values.h"

typedef struct {
    Arena *arena;
    GHashTable *unplaced; /* The items that have no line yet. */
    GoodsLines lines;
} Comparison;

/* Empty for null. */
static const char *number_at(const json_t *object, const char *name, Arena *arena)
{
    const json_t *value = json_object_get(object, name);
    return json_is_number(value) ? arena_printf(arena, "%.15g", json_number_value(value)) : "";
}

static const char *item_key(const char *container, const char *line, Arena *arena)
{
    return arena_printf(arena, "%s %s", line, container);
}

static const json_t *take_item(Comparison *self, const char *container, const char *line)
{
    void *item = NULL;
    g_hash_table_steal_extended(self->unplaced, item_key(container, line, self->arena), NULL, &item);
    return item;
}

/* `item` is what the driver said of it; or NULL. */
static void add_line(Comparison *self, GoodsLine line, const json_t *item)
{
    line.counted = number_at(item, "quantity", self->arena);
    line.reason = str_of(json_text_at(item, "reason")).p;
    double counted = json_number_value(json_object_get(item, "quantity"));
    line.differs =
        *line.reason || (*line.counted && *line.planned && counted != g_ascii_strtod(line.planned, NULL));
    list_add(self->arena, &self->lines, line);
}

static void add_container(Comparison *self, const Plan *container, bool alone)
{
    const char *id = plan_key(container);
    bool loose = g_str_equal(id, LOOSE), heads = container->children.n > 0;
    if (!loose || !alone)
        add_line(self,
                 (GoodsLine){loose ? "Loose" : id, container->values[CONTAINER_DESCRIPTION], heads ? "" : "1",
                             heads},
                 take_item(self, id, ""));
    for (size_t i = 0; i < container->children.n; i++) {
        const char *const *values = container->children.items[i]->values;
        add_line(self,
                 (GoodsLine){values[PRODUCT_CODE], values[PRODUCT_DESCRIPTION], values[PRODUCT_QUANTITY],
                             .packed = true},
                 take_item(self, id, values[PLAN_KEY]));
    }
}

GoodsLines goods_compare(const Plan *job, const json_t *items, Arena *arena)
{
    Comparison self = {arena, arena_table(arena)};
    EACH_IN (item, items) {
        const char *key = item_key(json_text_at(item, "container"), number_at(item, "line", arena), arena);
        g_hash_table_insert(self.unplaced, (void *)key, item);
    }
    for (size_t i = 0; job && i < job->children.n; i++)
        if (job->children.items[i]->level == LEVEL_CONTAINER)
            add_container(&self, job->children.items[i], job->children.n == 1);
    EACH_IN (item, items) {
        const char *container = json_text_at(item, "container"), *line = number_at(item, "line", arena);
        if (!take_item(&self, container, line))
            continue;
        const char *words = *line ? arena_printf(arena, "Line %s, not in the plan", line) : "Not in the plan";
        add_line(&self, (GoodsLine){g_str_equal(container, LOOSE) ? "Loose" : container, words, ""}, item);
    }
    return self.lines;
}

const char *const goods_verdict_names[] = {"whole", "short", "refused", NULL};

GoodsVerdict goods_verdict(const GoodsLines *lines)
{
    bool any_short = false, any_taken = false, container_is_refused = false;
    for (const GoodsLine *line = lines->items; line < lines->items + lines->n; line++) {
        double counted = g_ascii_strtod(line->counted, NULL);
        bool is_none = *line->counted ? counted == 0 : line->packed && container_is_refused;
        if (!line->packed)
            container_is_refused = is_none;
        if (*line->planned)
            any_short |= (*line->counted || is_none) && counted < g_ascii_strtod(line->planned, NULL);
        else
            any_short |= is_none;
        any_taken |= !is_none && !line->heads;
    }
    return !any_short ? GOODS_WHOLE : any_taken ? GOODS_SHORT : GOODS_REFUSED;
}
