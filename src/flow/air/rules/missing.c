#include "flow/air/rules/missing.h"

struct RefusedNumbers {
    GHashTable *by_master;
};

RefusedNumbers *missing_refused_by_master(Refusals refusals, Arena *arena)
{
    RefusedNumbers *refused = arena_make(arena, RefusedNumbers, 1);
    refused->by_master = arena_table(arena);
    for (const Refusal *refusal = refusals.items; refusal < refusals.items + refusals.n; refusal++) {
        char *master = (char *)arena_copy(arena, refusal->master).p;
        Strs *numbers = g_hash_table_lookup(refused->by_master, master);
        if (!numbers) {
            numbers = arena_make(arena, Strs, 1);
            g_hash_table_insert(refused->by_master, master, numbers);
        }
        list_add(arena, numbers, refusal->number);
    }
    return refused;
}

const Strs *missing_refused_of(const RefusedNumbers *refused, Str master)
{
    static const Strs none;
    g_autofree char *name = g_strndup(master.p, master.n);
    const Strs *numbers = g_hash_table_lookup(refused->by_master, name);
    return numbers ? numbers : &none;
}

const char *missing_plain_number(Str written, Arena *arena)
{
    char *plain = arena_alloc(arena, written.n + 1);
    size_t n = 0;
    for (size_t i = 0; i < written.n; i++)
        if (g_ascii_isalnum(written.p[i]))
            plain[n++] = g_ascii_toupper(written.p[i]);
    return n > 0 ? plain : arena_copy(arena, written).p;
}

MissingHouses missing_find(const Houses *live, const Strs *cancelled, const Strs *refused, Arena *arena)
{
    MissingHouses missing = {0};
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (const House *house = live->items; house < live->items + live->n; house++) {
        Str number = key_house(&house->key);
        g_hash_table_add(known, (char *)number.p);
        Parts lacks = house_lacks_to_count(house);
        if (lacks)
            list_add(arena, &missing, (MissingHouse){.number = number, .lacks = lacks});
    }
    for (size_t i = 0; i < cancelled->n; i++)
        g_hash_table_add(known, (char *)missing_plain_number(cancelled->items[i], arena));
    for (size_t i = 0; i < refused->n; i++)
        if (g_hash_table_add(known, (char *)missing_plain_number(refused->items[i], arena)))
            list_add(arena, &missing, (MissingHouse){.number = refused->items[i]});
    return missing;
}

static const char *reason(Parts lacks)
{
    switch (lacks) {
    case 0:
        return "refused";
    case PART_MANIFEST:
        return "no MAN";
    case PART_GOODS:
        return "no pieces and weight";
    default:
        return "no MAN, pieces or weight";
    }
}

const char *missing_describe(const MissingHouses *missing, Arena *arena)
{
    enum { MOST_NAMED = 8 };
    GString *text = arena_string(arena);
    for (size_t i = 0; i < MIN(missing->n, MOST_NAMED); i++) {
        if (i > 0)
            g_string_append(text, i + 1 < missing->n ? ", " : " and ");
        g_string_append_printf(text, "house %.*s (%s)", STR_ARG(missing->items[i].number),
                               reason(missing->items[i].lacks));
    }
    if (missing->n > MOST_NAMED)
        g_string_append_printf(text, " and %zu more", missing->n - MOST_NAMED);
    return text->str;
}

Str missing_numbers(const MissingHouses *missing, Arena *arena)
{
    GString *text = arena_string(arena);
    for (size_t i = 0; i < missing->n; i++)
        g_string_append_printf(text, "%.*s\n", STR_ARG(missing->items[i].number));
    return str_of_string(text);
}

bool missing_all_among(const MissingHouses *missing, Str numbers, Arena *arena)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    while (numbers.n > 0)
        g_hash_table_add(listed, (char *)missing_plain_number(str_cut(&numbers, '\n'), arena));
    for (size_t i = 0; i < missing->n; i++)
        if (!g_hash_table_contains(listed, missing_plain_number(missing->items[i].number, arena)))
            return false;
    return true;
}
