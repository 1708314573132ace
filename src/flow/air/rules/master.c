#include "flow/air/rules/master.h"

#include "flow/air/rules/figures.h"

static const ProblemDef ROUTE_DIFFERS = {
    MASTER_ROUTE_DIFFERS,
    "Correct the houses' AirportOrigin and AirportArrival, or have an operator choose the route."};

Airports master_airports_of(Str route)
{
    return (Airports){str_head(route, AIRPORT_LENGTH), str_skip(route, AIRPORT_LENGTH)};
}

WeightUnit house_manifest_unit(const House *house)
{
    const HouseRecord *manifest = house_record(house, SLOT_MANIFEST);
    return weight_unit(manifest ? house_record_field(manifest, "WeightCode") : STR(""));
}

HouseWeight house_weight(const House *house)
{
    const HouseRecord *goods = house_record(house, SLOT_GOODS);
    Str number = goods ? house_record_field(goods, "Weight") : STR("");
    if (number.n > 0 && g_ascii_isalpha(number.p[number.n - 1]))
        return (HouseWeight){str_head(number, number.n - 1), weight_unit(str_skip(number, number.n - 1))};
    return (HouseWeight){number, house_manifest_unit(house)};
}

static Airports flown_route(const HouseRecord *manifest)
{
    return (Airports){house_record_field(manifest, "AirportOrigin"),
                      house_record_field(manifest, "AirportArrival")};
}

bool house_consignment(const House *house, Consignment *consignment)
{
    const HouseRecord *manifest = house_record(house, SLOT_MANIFEST);
    const HouseRecord *goods = house_record(house, SLOT_GOODS);
    if (!manifest || !goods)
        return false;

    Str pieces = house_record_field(goods, "Pieces");
    HouseWeight weight = house_weight(house);
    *consignment = (Consignment){
        .route = flown_route(manifest),
        /* A tab follows each field, and ends the number. */
        .pieces = CLAMP(g_ascii_strtoll(pieces.p, NULL, 10), 0, G_MAXINT32),
        .weight = weight_of(weight.number, weight.unit),
        .unit = weight.unit,
    };
    Str onward = house_record_field(manifest, "AirportPTPDestination");
    if (onward.n > 0)
        consignment->route.destination = onward;
    return true;
}

/* False if the house does not tell. An FHL's HBS line may go further than its master, so only its MBI does.
 */
static bool route_of_master(const House *house, Airports *route)
{
    const HouseRecord *manifest = house_record(house, SLOT_MANIFEST);
    if (!manifest)
        return false;
    if (!manifest->origin.from_fhl) {
        *route = flown_route(manifest);
        return true;
    }
    Str read = str_head(house_record_field(manifest, FIELD_MBI), ROUTE_LENGTH);
    *route = master_airports_of(read);
    return read.n > 0;
}

static bool same_route(Airports a, Airports b)
{
    return str_equal_words(a.origin, b.origin) && str_equal_words(a.destination, b.destination);
}

static void find_route(Master *master, const House *houses, size_t n)
{
    Airports *agreed = &master->total.route;
    for (const House *house = houses; house < houses + n && !master->dissenter; house++) {
        Airports route;
        if (!route_of_master(house, &route))
            continue;
        if (agreed->origin.n == 0)
            *agreed = route;
        else if (!same_route(*agreed, route))
            master->dissenter = house;
    }
    if (agreed->origin.n == 0 && master->first)
        *agreed = flown_route(house_record(master->first, SLOT_MANIFEST));
}

Master master_add_up(const House *houses, size_t n)
{
    Master master = {0};
    for (const House *house = houses; house < houses + n; house++) {
        Consignment consignment;
        if (!house_consignment(house, &consignment))
            continue;
        master.total.pieces += consignment.pieces;
        master.total.weight = weight_add(master.total.weight, consignment.weight);
        if (!master.first) {
            master.first = house;
            master.total.unit = consignment.unit;
        }
    }
    find_route(&master, houses, n);
    return master;
}

void master_choose_route(Master *master, Airports route)
{
    master->total.route = route;
    master->dissenter = NULL;
}

/* Each different route, and the number of the first house that gives it. */
static void list_routes(const House *houses, size_t n, Strs *routes, Strs *numbers, Arena *arena)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const House *house = houses; house < houses + n; house++) {
        Airports route;
        if (!route_of_master(house, &route))
            continue;
        Str joined =
            str_of(arena_printf(arena, "%.*s%.*s", STR_ARG(route.origin), STR_ARG(route.destination)));
        Str text = arena_upper(arena, joined);
        if (!g_hash_table_add(seen, (char *)text.p))
            continue;
        list_add(arena, routes, text);
        list_add(arena, numbers, key_house(&house->key));
    }
}

Strs master_routes(const House *houses, size_t n, Arena *arena)
{
    Strs routes = {0};
    list_routes(houses, n, &routes, &(Strs){0}, arena);
    return routes;
}

bool master_check_route(const Master *master, const House *houses, size_t n, Problems *problems)
{
    if (!master->dissenter)
        return true;

    Arena *arena = problems->arena;
    Strs routes = {0};
    Strs numbers = {0};
    list_routes(houses, n, &routes, &numbers, arena);
    for (size_t i = 0; i < routes.n; i++)
        routes.items[i] = str_of(arena_printf(arena, "%s (house %s)", routes.items[i].p, numbers.items[i].p));

    const HouseOrigin *origin = &house_record(master->dissenter, SLOT_MANIFEST)->origin;
    problem_add(problems, &ROUTE_DIFFERS, (Place){.file = origin->file, .line = origin->line},
                "The houses of master %.*s give it different routes: %s.",
                STR_ARG(key_master(&master->dissenter->key)), arena_join(arena, &routes, ", "));
    return false;
}
