/* Tarjan's search for strongly connected components, with a stack of its own since a chain of moves may be as
 * long as the file. It ends a component only after all that the component waits for, which is the order that
 * we need. */
#include "flow/trips/rules/lineup.h"

typedef struct {
    Ints losers; /* The trips that must come before it. */
    size_t next; /* How many of those have been followed. */
    size_t found, earliest;
    bool placed;
} Node;

typedef struct {
    Node *nodes;
    size_t n_found;
    size_t *path, n_path;
    size_t *open, n_open;
    size_t *order, n_placed;
} Search;

LineupHolding lineup_holding(Str had, Str has, Arena *arena)
{
    if (had.n == 0)
        return (LineupHolding){.lost = STR(""), .has = has};
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    for (Str rest = has; rest.n > 0;)
        g_hash_table_add(kept, (void *)arena_copy(arena, str_cut(&rest, '\n')).p);
    GString *lost = arena_string(arena);
    while (had.n > 0) {
        const char *name = arena_copy(arena, str_cut(&had, '\n')).p;
        if (!g_hash_table_contains(kept, name))
            g_string_append_c(g_string_append(lost, name), '\n');
    }
    return (LineupHolding){.lost = str_of_string(lost), .has = has};
}

static Node *link_trips(const LineupHolding *trips, size_t n, Arena *arena)
{
    GHashTable *losers_of = arena_table(arena);
    for (size_t t = 0; t < n; t++) {
        for (Str rest = trips[t].lost; rest.n > 0;) {
            const char *name = arena_copy(arena, str_cut(&rest, '\n')).p;
            Ints *losers = g_hash_table_lookup(losers_of, name);
            if (!losers)
                g_hash_table_insert(losers_of, (void *)name, losers = arena_make(arena, Ints, 1));
            list_add(arena, losers, (int64_t)t);
        }
    }

    Node *nodes = arena_make(arena, Node, n);
    GString *name = arena_string(arena);
    for (size_t t = 0; t < n && g_hash_table_size(losers_of) > 0; t++) {
        for (Str rest = trips[t].has; rest.n > 0;) {
            string_append(g_string_truncate(name, 0), str_cut(&rest, '\n'));
            const Ints *losers = g_hash_table_lookup(losers_of, name->str);
            for (size_t i = 0; losers && i < losers->n; i++)
                list_add(arena, &nodes[t].losers, losers->items[i]);
        }
        ints_sort(&nodes[t].losers);
    }
    return nodes;
}

static void enter(Search *search, size_t trip)
{
    search->nodes[trip].found = search->nodes[trip].earliest = ++search->n_found;
    search->path[search->n_path++] = search->open[search->n_open++] = trip;
}

static int by_place(const void *a, const void *b)
{
    size_t x = *(const size_t *)a, y = *(const size_t *)b;
    return (x > y) - (x < y);
}

static void place_circle(Search *search, size_t root)
{
    size_t start = search->n_placed, trip;
    do {
        trip = search->order[search->n_placed++] = search->open[--search->n_open];
        search->nodes[trip].placed = true;
    } while (trip != root);
    qsort(search->order + start, search->n_placed - start, sizeof *search->order, by_place);
}

static void step(Search *search)
{
    size_t trip = search->path[search->n_path - 1];
    Node *node = &search->nodes[trip];
    if (node->next == node->losers.n) {
        search->n_path--;
        if (node->earliest == node->found)
            place_circle(search, trip);
        return;
    }
    size_t loser = (size_t)node->losers.items[node->next];
    const Node *other = &search->nodes[loser];
    if (!other->found) {
        enter(search, loser);
        return;
    }
    if (!other->placed)
        node->earliest = MIN(node->earliest, other->earliest);
    node->next++;
}

size_t *lineup_order(const LineupHolding *trips, size_t n, Arena *arena)
{
    Search search = {link_trips(trips, n, arena), .path = arena_make(arena, size_t, n),
                     .open = arena_make(arena, size_t, n), .order = arena_make(arena, size_t, n)};
    for (size_t t = 0; t < n; t++) {
        if (!search.nodes[t].found)
            enter(&search, t);
        while (search.n_path > 0)
            step(&search);
    }
    return search.order;
}
