/* Tarjan's search for strongly connected components, with a stack of its own since a chain of moves may be as
 * long as the file. It ends a component only after all that the component waits for, which is the order that
 * we need. */
#include "flow/trips/rules/lineup.h"

typedef struct {
    Ints losers; /* The trips that must come before it. */
    size_t next; /* How many of those have been followed. */
    size_t found, earliest;
    bool placed;
} Vertex;

typedef struct {
    Vertex *vertices;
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

static Vertex *link_trips(const LineupHolding *trips, size_t n, Arena *arena)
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

    Vertex *vertices = arena_make(arena, Vertex, n);
    GString *name = arena_string(arena);
    for (size_t t = 0; t < n && g_hash_table_size(losers_of) > 0; t++) {
        for (Str rest = trips[t].has; rest.n > 0;) {
            string_append(g_string_truncate(name, 0), str_cut(&rest, '\n'));
            const Ints *losers = g_hash_table_lookup(losers_of, name->str);
            for (size_t i = 0; losers && i < losers->n; i++)
                list_add(arena, &vertices[t].losers, losers->items[i]);
        }
        ints_sort(&vertices[t].losers);
    }
    return vertices;
}

static void enter(Search *search, size_t trip)
{
    search->vertices[trip].found = search->vertices[trip].earliest = ++search->n_found;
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
        search->vertices[trip].placed = true;
    } while (trip != root);
    qsort(search->order + start, search->n_placed - start, sizeof *search->order, by_place);
}

static void step(Search *search)
{
    size_t trip = search->path[search->n_path - 1];
    Vertex *vertex = &search->vertices[trip];
    if (vertex->next == vertex->losers.n) {
        search->n_path--;
        if (vertex->earliest == vertex->found)
            place_circle(search, trip);
        return;
    }
    size_t loser = (size_t)vertex->losers.items[vertex->next];
    const Vertex *other = &search->vertices[loser];
    if (!other->found) {
        enter(search, loser);
        return;
    }
    if (!other->placed)
        vertex->earliest = MIN(vertex->earliest, other->earliest);
    vertex->next++;
}

static size_t *place_all(Vertex *vertices, size_t n, Arena *arena)
{
    Search search = {.vertices = vertices,
                     .path = arena_make(arena, size_t, n),
                     .open = arena_make(arena, size_t, n),
                     .order = arena_make(arena, size_t, n)};
    for (size_t t = 0; t < n; t++) {
        if (!search.vertices[t].found)
            enter(&search, t);
        while (search.n_path > 0)
            step(&search);
    }
    return search.order;
}

size_t *lineup_order(const LineupHolding *trips, size_t n, Arena *arena)
{
    return place_all(link_trips(trips, n, arena), n, arena);
}

Trips lineup_touched(Board *board)
{
    Arena *arena = board->arena;
    Trips touched = board_touched(board), lined_up = {0};
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (size_t t = 0; t < touched.n; t++)
        g_hash_table_insert(places, touched.items[t], GSIZE_TO_POINTER(t));

    Vertex *vertices = arena_make(arena, Vertex, touched.n);
    for (size_t i = 0; i < board->changed.n; i++) {
        const Placing *placing = board->changed.items[i];
        if (!placing->was_on || !placing->now.trip || placing->was_on == placing->now.trip)
            continue;
        size_t loser = GPOINTER_TO_SIZE(g_hash_table_lookup(places, placing->was_on));
        size_t winner = GPOINTER_TO_SIZE(g_hash_table_lookup(places, placing->now.trip));
        list_add(arena, &vertices[winner].losers, (int64_t)loser);
    }
    const size_t *order = place_all(vertices, touched.n, arena);
    for (size_t t = 0; t < touched.n; t++)
        list_add(arena, &lined_up, touched.items[order[t]]);
    return lined_up;
}
