#include "flow/air/hub/plan.h"

#include "flow/air/hub/case.h"
#include "flow/air/hub/hub.h"
#include "flow/air/hub/refusals.h"
#include "flow/air/hub/upgrade.h"

/* So many changes keep a write transaction well under its 250 ms. */
enum { MAX_CHANGES = 1000 };

/* Each round reads the whole master, so a giant one takes larger rounds and its time stays linear. */
enum { MAX_ROUNDS = 10 };

typedef struct {
    Work *work;
    Master master;
    Dispatcher dispatcher;
    Problems problems;  /* With its route or its totals. */
    const char *holdup; /* What its FHLs wait for; or NULL. */
    bool house_too_big;
} Review;

static const char *remark_on(const Problems *problems, Arena *arena)
{
    const Problem *problem = problems_first_error(problems);
    if (!problem && problems->n == 0)
        return "";
    problem = problem ? problem : &problems->items[0];
    return *problem->field ? arena_printf(arena, "%s: %s", problem->field, problem->message)
                           : problem->message;
}

static const char *remark_on_route(const House *house, Arena *arena)
{
    return arena_printf(arena, "It gives its master the route %s, and another house does not.",
                        master_routes(house, 1, arena).items[0].p);
}

/* Once the change has been published. */
static StoredHouse house_after(const PlanChange *change, Arena *arena)
{
    StoredHouse after = *change->stored;
    after.verdict = change->verdict;
    if (change->copies.n > 0)
        after.copies = dispatch_result(change->stored, &change->copies, arena);
    return after;
}

static void check_receiver(const Review *review, PlanChange *change, Problems *problems)
{
    Arena *arena = review->work->arena;
    const StoredHouse *stored = change->stored;
    if (!work_routes_by_takes(review->work))
        return;
    StoredHouse after = house_after(change, arena);
    if (copies_have_receiver(&after.copies))
        return;

    const HouseOrigin *origin = &house_record(&stored->house, SLOT_MANIFEST)->origin;
    Output output =
        routing_output(&review->dispatcher.routing, str_of(stored->house.key.text), stored->owner, arena);
    output.name = routing_file_name("*", str_of(stored->house.key.text), arena);
    problem_add_no_receiver(problems, (Place){.file = origin->file, .line = origin->line}, &output);
    change->verdict.unrouted = stored->message;
}

/* For a house that gets FHLs. Its own faults go to `problems`. */
static void review_fhls(Review *review, PlanChange *change, Problems *problems)
{
    Arena *arena = review->work->arena;
    const StoredHouse *stored = change->stored;
    StoredVerdict *verdict = &change->verdict;
    CopyChanges copies = dispatch_house(&review->dispatcher, stored, problems);
    for (size_t i = 0; i < problems->n; i++)
        review->house_too_big |= g_str_equal(problems->items[i].code, FHL_FIGURE_TOO_BIG);

    if (problems->errors || review->problems.errors)
        verdict->stopped = stored->message;
    verdict->held = !verdict->stopped && review->holdup && dispatch_sends(&copies);
    if (!review->problems.errors && !(review->holdup && dispatch_sends(&copies)))
        change->copies = copies;
    if (!verdict->stopped && !verdict->held)
        check_receiver(review, change, problems);

    bool masters_fault = verdict->stopped && !problems->errors;
    if (masters_fault && review->master.dissenter)
        verdict->remark = remark_on_route(&stored->house, arena);
    else
        verdict->remark = remark_on(masters_fault ? &review->problems : problems, arena);
}

/* Returns false if the house needs nothing done. */
static bool review_house(Review *review, const StoredHouse *stored, PlanChange *change)
{
    Problems problems = {.arena = review->work->arena};
    *change = (PlanChange){.stored = stored,
                           .attributes = review->dispatcher.routing.attributes,
                           .verdict.remark = "",
                           .waiting = stored_waits_for(stored)};
    if (!stored->cancelled && !change->waiting && !house_is_from_fhl(&stored->house))
        review_fhls(review, change, &problems);
    if (change->copies.n == 0 && change->waiting == stored->waiting &&
        stored_same_verdict(&change->verdict, &stored->verdict))
        return false;

    if (problems.errors)
        change->hospital_case = case_for_house(review->work, stored, &problems);
    return true;
}

/* A master whose houses all lack their GDS has no totals, but it has a route. */
static MasterTally start_tally(const Master *master, const Houses *houses, Arena *arena)
{
    const Consignment *total = &master->total;
    MasterTally tally = {.pieces = total->pieces};
    const HouseRecord *manifest = NULL;
    if (master->first) {
        tally.weight = weight_format(total->weight, total->unit, arena);
        tally.unit = total->unit == UNIT_POUNDS ? "L" : "K";
        manifest = house_record(master->first, SLOT_MANIFEST);
    }
    for (size_t i = 0; i < houses->n && !manifest; i++)
        manifest = house_record(&houses->items[i], SLOT_MANIFEST);
    if (manifest)
        tally.flight =
            arena_printf(arena, "%.*s%.*s", STR_ARG(house_record_field(manifest, "ImportingCarrier")),
                         STR_ARG(house_record_field(manifest, "FlightNumber")));
    if (!master->dissenter && total->route.origin.n > 0) {
        tally.origin = arena_copy(arena, total->route.origin).p;
        tally.destination = arena_copy(arena, total->route.destination).p;
    }
    Strs routes = master_routes(houses->items, houses->n, arena);
    if (routes.n > 1)
        tally.routes = arena_join(arena, &routes, " ");
    return tally;
}

/* A master, with all that is stored of it. */
typedef struct {
    const StoredMaster *master;
    StoredHouses houses;
    const Strs *refused;
    const char *holdup; /* What its FHLs wait for even if no house is missing; or NULL. */
} MasterFacts;

static bool gets_fhls(const StoredHouses *houses)
{
    for (const StoredHouse *stored = houses->items; stored < houses->items + houses->n; stored++)
        if (!stored->cancelled && !stored_lacks(stored) && !house_is_from_fhl(&stored->house))
            return true;
    return false;
}

static const char *find_holdup(const AirRules *rules, const MasterFacts *facts, const LiveHouses *live,
                               Arena *arena)
{
    if (rules->short_masters == SHORT_MASTERS_SEND || !gets_fhls(&facts->houses))
        return facts->holdup;
    MissingHouses missing = missing_find(&live->houses, &live->cancelled, facts->refused, arena);
    return missing_all_among(&missing, facts->master->waived, arena) ? facts->holdup
                                                                     : missing_describe(&missing, arena);
}

/* Returns false if the plan filled up first. What it holds is then not found again, so each round gains. */
static bool plan_master(Work *work, const MasterFacts *facts, Plan *plan)
{
    Arena *arena = work->arena;
    const AirRules *rules = &((const AirSettings *)work->settings)->rules;
    const StoredHouses *stored = &facts->houses;
    LiveHouses live = stored_live(stored, arena);
    Review review = {.work = work,
                     .master = masters_add_up(facts->master, &live.houses),
                     .problems.arena = arena,
                     .holdup = find_holdup(rules, facts, &live, arena)};
    bool has_route = master_check_route(&review.master, live.houses.items, live.houses.n, &review.problems);
    fhl_check_master(&review.master, &review.problems);
    Routing routing = routing_of_master(facts->master, &review.master, &live.houses, arena);
    review.dispatcher = (Dispatcher){.work = work,
                                     .master = &review.master,
                                     .routing = routing,
                                     .has_news = facts->master->pending || facts->master->tally.holdup};

    MasterVerdict verdict = {.stored = facts->master,
                             .tally = start_tally(&review.master, &live.houses, arena)};
    verdict.tally.holdup = review.holdup;
    verdict.tally.carrier = routing.carrier.n > 0 ? routing.carrier.p : NULL;
    verdict.tally.other_carrier = routing_find_other_carrier(work, &routing, stored);
    bool stops_any = false;
    for (size_t i = 0; i < stored->n; i++) {
        if (plan->changes.n >= MAX(MAX_CHANGES, stored->n / MAX_ROUNDS))
            return false;
        PlanChange change;
        if (review_house(&review, &stored->items[i], &change))
            list_add(arena, &plan->changes, change);
        stops_any |= change.verdict.stopped != 0;
        StoredHouse after = house_after(&change, arena);
        verdict.tally.houses[house_standing(&after)]++;
    }

    if (review.problems.errors && stops_any && (!has_route || !review.house_too_big))
        verdict.hospital_case = case_for_master(work, &live.houses, &review.problems);
    list_add(arena, &plan->masters, verdict);
    return true;
}

static MasterFacts fetch_facts(Work *work, const StoredMaster *master, const RefusedNumbers *refused)
{
    return (MasterFacts){.master = master,
                         .houses = stored_by_master(work, master->number),
                         .refused = missing_refused_of(refused, master->number)};
}

/* Returns false while there may be more. */
static bool plan_upgrade(Work *work, Plan *plan)
{
    Strs numbers = upgrade_unchecked(work);
    StoredMasters masters = masters_fetch(work, &numbers);
    const RefusedNumbers *refused = refusals_of_masters(work, &numbers);
    for (size_t i = 0; i < masters.n && plan->changes.n < MAX_CHANGES; i++) {
        MasterFacts facts = fetch_facts(work, &masters.items[i], refused);
        UpgradeStep step = upgrade_step(work, facts.master, &facts.houses);
        if (step == UPGRADE_ASK)
            facts.holdup =
                "an operator: they went with a wrong route, so send them now if it has yet to arrive";
        if (step == UPGRADE_LEAVE)
            list_add(work->arena, &plan->checked, facts.master->number);
        else
            plan_master(work, &facts, plan);
    }
    return numbers.n == 0;
}

void *air_compute(Work *work, Mark *marks, size_t n)
{
    Plan *plan = arena_make(work->arena, Plan, 1);
    Strs numbers = {0};
    Strs overdue = {0};
    for (const Mark *mark = marks; mark < marks + n; mark++) {
        Strs *keys = key_is_master_number(mark->key) ? &numbers : &overdue;
        list_add(work->arena, keys, mark->key);
    }
    plan->overdue = stored_by_keys(work, &overdue);

    const StoredMaster *master = masters_fetch(work, &numbers).items;
    const RefusedNumbers *refused = refusals_of_masters(work, &numbers);
    for (Mark *mark = marks; mark < marks + n; mark++) {
        if (str_equal(mark->key, UPGRADE_MARK)) {
            /* It waits for a job of its own, so that no master is planned twice. */
            mark->unfinished = numbers.n > 0 || !plan_upgrade(work, plan);
        } else if (key_is_master_number(mark->key) && plan->changes.n >= MAX_CHANGES) {
            mark->unfinished = true;
        } else if (key_is_master_number(mark->key)) {
            MasterFacts facts = fetch_facts(work, master++, refused);
            mark->unfinished = !plan_master(work, &facts, plan);
        }
    }
    return plan;
}
