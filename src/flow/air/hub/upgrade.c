#include "flow/air/hub/upgrade.h"

#include "base/clock.h"
#include "engine/flow.h"
#include "flow/air/rules/figures.h"

#define RECENT (3 * G_TIME_SPAN_DAY)

static const ProblemDef EDIT_KEPT = {"edit-kept", "Tell the operator if the file is right.", .warning = true,
                                     .partner_advice = "Tell us if the file is right."};

Strs upgrade_unchecked(Work *work)
{
    return rows_texts(db_query(work->tx,
                               "SELECT master FROM air_masters WHERE flow = :flow AND unchecked = 1"
                               " ORDER BY master LIMIT 64",
                               work->flow),
                      work->arena);
}

void upgrade_enrol(Work *work)
{
    if (upgrade_unchecked(work).n > 0)
        work_mark(work, UPGRADE_MARK, 0);
}

static bool has_wrong_route(const Master *master, const StoredHouses *stored, Arena *arena)
{
    Airports airports = master->total.route;
    Str right =
        str_of(arena_printf(arena, "%.*s%.*s", STR_ARG(airports.origin), STR_ARG(airports.destination)));
    for (const StoredHouse *one = stored->items; one < stored->items + stored->n; one++) {
        Str fhl = copies_own(&one->copies)->fhl.body;
        if (!one->cancelled && fhl.n > 0 &&
            (master->dissenter || !str_equal_words(fhl_parts(fhl).master.route, right)))
            return true;
    }
    return false;
}

/* The latest that a house gives, in ISO 8601; or empty. */
static Str arrival_date(const Houses *houses)
{
    Str latest = STR("");
    for (const House *house = houses->items; house < houses->items + houses->n; house++) {
        const HouseRecord *manifest = house_record(house, SLOT_MANIFEST);
        Str date = manifest ? house_record_field(manifest, "AirportArrivalDate") : STR("");
        if (str_compare(date, latest) > 0)
            latest = date;
    }
    return latest;
}

/* A time is taken as UTC, and a date without one lasts all day. */
static bool has_passed(Str date, int64_t now, Arena *arena)
{
    size_t n = MIN(date.n, strlen("2027-01-12T09:30"));
    return str_compare(str_head(date, n), str_head(str_of(clock_iso(now, arena)), n)) < 0;
}

UpgradeStep upgrade_step(Work *work, const StoredMaster *master, const StoredHouses *stored)
{
    Houses live = stored_live(stored, work->arena).houses;
    Master sum = masters_add_up(master, &live);
    /* One that is pending has a mark of its own. */
    if (master->pending || !has_wrong_route(&sum, stored, work->arena))
        return UPGRADE_LEAVE;
    Str date = arrival_date(&live);
    if (date.n > 0)
        return has_passed(date, work->now, work->arena) ? UPGRADE_LEAVE : UPGRADE_CORRECT;
    return master->changed > work->now - RECENT ? UPGRADE_ASK : UPGRADE_LEAVE;
}

void upgrade_note_checked(Work *work, const Strs *masters)
{
    if (masters->n > 0)
        db_exec(work->tx, "UPDATE air_masters SET unchecked = 0 WHERE flow = :flow AND master IN :masters",
                work->flow, db_texts(masters));
}

House upgrade_assume_repeat(const StoredHouse *stored, const House *prepared, const Message *message,
                            Arena *arena)
{
    const HouseRecord *said = house_record(prepared, SLOT_GOODS);
    const HouseRecord *held = house_record(&stored->house, SLOT_GOODS);
    if (!stored->filed_unknown || !said || !held || message_is_edit(message))
        return stored->house;

    HouseRecord goods = *held;
    goods.filed = house_fields_with(held->fields, "Pieces", house_record_field(said, "Pieces"), arena);
    goods.filed = house_fields_with(goods.filed, "Weight", house_record_field(said, "Weight"), arena);
    return house_merge(&stored->house, &(House){.key = prepared->key, .records = {.items = &goods, .n = 1}},
                       arena);
}

void upgrade_end_assumption(StoredHouse *stored, Message *message)
{
    const HouseRecord *goods = house_record(&stored->house, SLOT_GOODS);
    if (!stored->filed_unknown || !goods || goods->origin.arrival != message->origin.rank ||
        message_is_edit(message))
        return;
    stored->filed_unknown = false;
    if (goods->filed.p)
        problem_add(&message->problems, &EDIT_KEPT,
                    (Place){.file = message->file, .line = goods->origin.line},
                    "The pieces and weight that an operator entered stay, in place of these.");
}
