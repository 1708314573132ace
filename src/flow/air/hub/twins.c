#include "flow/air/hub/twins.h"

#include "flow/air/hub/hub.h"

#define WINDOW (30 * G_TIME_SPAN_DAY)

static const ProblemDef REUSED = {
    "house-reused", "If it has moved, ask the operator to cancel it on the other.", .warning = true,
    .partner_advice = "If it has moved, ask us to cancel it on the other."};

/* Empty for a house that came as an FHL, or by a layout that has none. */
static Str corporate_code_of(const House *house)
{
    const HouseRecord *manifest = house_record(house, SLOT_MANIFEST);
    const HouseRecord *record = manifest ? manifest : house->records.items;
    return house->records.n > 0 ? house_record_field(record, "CorporateCode") : STR("");
}

static const char *owner_of(const TwinCandidate *candidate)
{
    return candidate->owner ? candidate->owner : OWNER_US;
}

/* Whether its sender is known, and is one that gives a number only once. */
static bool is_watched(const Work *work, const TwinCandidate *candidate)
{
    const AirSettings *settings = side_settings(flow_side(work->owner, candidate->owner));
    if (settings->house_reuse == HOUSE_REUSE_ALLOW || house_is_from_fhl(&candidate->house))
        return false;
    return *owner_of(candidate) || corporate_code_of(&candidate->house).n > 0;
}

static void raise_alert(Work *work, const TwinCandidate *candidate, Str other)
{
    const HouseKey *key = &candidate->house.key;
    stored_save_twin(work, key, other);
    work_raise_alert(
        work, air_house_alert(key, ALERT_REUSED, work->arena),
        arena_printf(work->arena,
                     "House %s is on both master %.*s and master %.*s. Cancel it on either, or keep both",
                     key_house(key).p, STR_ARG(other), STR_ARG(key_master(key))));
    if (candidate->message)
        problem_add(
            &candidate->message->problems, &REUSED,
            (Place){.file = candidate->message->file, .line = candidate->house.records.items[0].origin.line},
            "House %s is on master %.*s too.", key_house(key).p, STR_ARG(other));
}

static void find_twin(Work *work, const TwinCandidate *candidate)
{
    const House *house = &candidate->house;
    StoredHouses others = stored_namesakes(work, &house->key, owner_of(candidate), work->now - WINDOW);
    for (const StoredHouse *other = others.items; other < others.items + others.n; other++) {
        bool is_told = str_equal(other->twin, key_master(&house->key));
        if (!is_told && !house_is_from_fhl(&other->house) &&
            str_equal(corporate_code_of(&other->house), corporate_code_of(house))) {
            raise_alert(work, candidate, key_master(&other->house.key));
            return;
        }
    }
}

void twins_find(Work *work, const TwinCandidates *twin_candidates)
{
    TwinCandidates watched = {0};
    Strs numbers = {0}, owners = {0};
    for (size_t i = 0; i < twin_candidates->n; i++) {
        const TwinCandidate *candidate = &twin_candidates->items[i];
        if (!is_watched(work, candidate))
            continue;
        list_add(work->arena, &watched, *candidate);
        list_add(work->arena, &numbers, key_house(&candidate->house.key));
        if (owners.n == 0 || !str_is(owners.items[owners.n - 1], owner_of(candidate)))
            list_add(work->arena, &owners, str_of(owner_of(candidate)));
    }
    if (watched.n == 0)
        return;

    Strs shared = stored_shared_numbers(work, &numbers, &owners, work->now - WINDOW);
    GHashTable *is_shared = arena_table(work->arena);
    for (size_t i = 0; i < shared.n; i++)
        g_hash_table_add(is_shared, (char *)shared.items[i].p);

    /* From the last, so that of two in one file the later has the alert. */
    for (size_t i = watched.n; i-- > 0;)
        if (g_hash_table_contains(is_shared, numbers.items[i].p))
            find_twin(work, &watched.items[i]);
}

static void end_alert(Work *work, const HouseKey *key)
{
    stored_save_twin(work, key, STR(""));
    work_end_alert(work, air_house_alert(key, ALERT_REUSED, work->arena));
}

StoredHouses twins_part(Work *work, const StoredHouse *stored)
{
    end_alert(work, &stored->house.key);
    StoredHouses others = stored_twins_of(work, &stored->house.key);
    for (size_t i = 0; i < others.n; i++)
        end_alert(work, &others.items[i].house.key);
    return others;
}

Strs twins_masters(Work *work, const StoredHouse *stored)
{
    Strs masters = {0};
    if (stored->twin.n > 0)
        list_add(work->arena, &masters, stored->twin);
    StoredHouses others = stored_twins_of(work, &stored->house.key);
    for (size_t i = 0; i < others.n; i++)
        list_add(work->arena, &masters, key_master(&others.items[i].house.key));
    return masters;
}
