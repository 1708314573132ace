#include "flow/epod/rules/renumber.h"

/* `now` is NULL if a dispatcher removed it, and `filed` if one added it. */
typedef struct {
    Plan *now, *filed;
} Product;

typedef LIST_OF(Product) Products;

typedef struct {
    const Plan *said;
    GHashTable *taken; /* The lines that have been given out. */
    Arena *arena;
} Numbering;

/* Each of these gives a product's new line, or NULL to leave it to the next. */
typedef const char *LineRule(const Numbering *self, const Product *product);

static const Plan *as_known(const Product *product)
{
    return product->filed ? product->filed : product->now;
}

static bool is_free(const Numbering *self, const char *line)
{
    return !g_hash_table_contains(self->taken, line);
}

static const char *line_that_still_has_it(const Numbering *self, const Product *product)
{
    const Plan *there = plan_child(self->said, LEVEL_PRODUCT, plan_key(as_known(product)));
    return there && plan_same_product(there, as_known(product)) ? plan_key(there) : NULL;
}

static const char *line_that_has_it_now(const Numbering *self, const Product *product)
{
    for (size_t i = 0; i < self->said->children.n; i++) {
        const Plan *there = self->said->children.items[i];
        if (is_free(self, plan_key(there)) && plan_same_product(there, as_known(product)))
            return plan_key(there);
    }
    return NULL;
}

/* A file may put another product in the place of its own, but not in that of a dispatcher's. */
static const char *own_line(const Numbering *self, const Product *product)
{
    const char *line = plan_key(as_known(product));
    return is_free(self, line) && (product->filed || !plan_child(self->said, LEVEL_PRODUCT, line)) ? line
                                                                                                   : NULL;
}

static const char *spare_line(const Numbering *self, const Product *product G_GNUC_UNUSED)
{
    for (size_t n = self->said->children.n + 1;; n++) {
        const char *line = arena_printf(self->arena, "%zu", n);
        if (is_free(self, line) && !plan_child(self->said, LEVEL_PRODUCT, line))
            return line;
    }
}

/* Returns those for which the rule has no line. */
static Products apply_rule(const Numbering *self, LineRule *rule, const Products *products)
{
    Products rest = {0};
    for (size_t i = 0; i < products->n; i++) {
        Product product = products->items[i];
        const char *line = rule(self, &product);
        if (!line) {
            list_add(self->arena, &rest, product);
            continue;
        }
        g_hash_table_add(self->taken, (void *)line);
        if (product.now)
            product.now->values[PLAN_KEY] = line;
        if (product.filed)
            product.filed->values[PLAN_KEY] = line;
    }
    return rest;
}

void renumber_products(Plan *now, Plan *filed, const Plan *said, Arena *arena)
{
    Products products = {0};
    for (size_t i = 0; i < filed->children.n; i++) {
        Plan *was = filed->children.items[i];
        list_add(arena, &products,
                 (Product){.now = plan_child(now, LEVEL_PRODUCT, plan_key(was)), .filed = was});
    }
    for (size_t i = 0; i < now->children.n; i++)
        if (!plan_child(filed, LEVEL_PRODUCT, plan_key(now->children.items[i])))
            list_add(arena, &products, (Product){.now = now->children.items[i]});

    static LineRule *const rules[] = {line_that_still_has_it, line_that_has_it_now, own_line, spare_line};
    Numbering self = {.said = said, .taken = arena_table(arena), .arena = arena};
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        products = apply_rule(&self, rules[i], &products);
}
