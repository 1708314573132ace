/* The job: sends the FHLs of masters that have gone quiet, and alerts of houses that stay incomplete. */
#include "flow/air/hub/hub.h"

#include "flow/air/hub/case.h"
#include "flow/air/hub/masters.h"

/* So many changes keep a write transaction well under its 250 ms. */
enum { MAX_CHANGES = 1000 };

/* Each round reads the whole master, so a giant one takes larger rounds and its time stays linear. */
enum { MAX_ROUNDS = 10 };

/* What must be done for one house. */
typedef struct {
    const StoredHouse *stored;
    Str fhl; /* To send; or empty. */
    Verdict verdict;
    int waiting;
    const Message *hospital_case; /* To open; or NULL. */
} Change;

typedef struct {
    Str key;
    const Message *hospital_case; /* NULL if its totals fit, or a house's own case tells why they do not. */
    MasterTally tally;
} MasterVerdict;

typedef struct {
    LIST_OF(Change) changes;
    LIST_OF(MasterVerdict) masters;
    StoredHouses overdue; /* They were incomplete `incomplete_after` ago. */
    int64_t version_since;
} Plan;

typedef struct {
    Work *work;
    const AirRules *rules;
    Master master;
    Problems problems; /* With its totals. */
    bool house_too_big;
    bool has_news; /* A record has come since `fhl_version` was set. */
} Review;

static const char *remark_on(const Problems *problems, Arena *arena)
{
    const Problem *problem = problems_first_error(problems);
    if (!problem && problems->n == 0)
        return "";
    problem = problem ? problem : &problems->items[0];
    return arena_printf(arena, "%s: %s", problem->field, problem->message);
}

/* Whether the last FHL that was queued still stands for the house, whose FHL would now be `fhl`. */
static bool is_sent(const Review *review, const StoredHouse *stored, Str fhl)
{
    if (str_equal(fhl, stored->fhl.body))
        return true;
    if (review->has_news || fhl.n == 0 || stored->fhl.body.n == 0)
        return false;
    Arena *arena = review->work->arena;
    FhlVersion other = review->rules->fhl_version == FHL_VERSION_4 ? FHL_VERSION_5 : FHL_VERSION_4;
    return str_equal(fhl_write(&stored->house, &review->master, other, arena, &(Problems){arena}),
                     stored->fhl.body);
}

/* Returns false if the house needs nothing done. */
static bool review_house(Review *review, const StoredHouse *stored, Change *change)
{
    Arena *arena = review->work->arena;
    const House *house = &stored->house;
    Problems problems = {.arena = arena};
    *change = (Change){stored};
    if (stored->cancelled) {
        change->verdict.remark = "";
        return stored->verdict.stopped || *stored->verdict.remark;
    }
    if (house_lacks(house, review->rules->required)) {
        change->waiting = review->rules->required;
    } else if (!house_is_from_fhl(house)) {
        change->fhl = fhl_write(house, &review->master, review->rules->fhl_version, arena, &problems);
        change->verdict.stopped = problems.errors || review->problems.errors ? stored->message : 0;
    }
    for (size_t i = 0; i < problems.n; i++)
        review->house_too_big |= g_str_equal(problems.items[i].code, FHL_FIGURE_TOO_BIG);

    bool masters_fault = change->verdict.stopped && !problems.errors;
    change->verdict.remark = remark_on(masters_fault ? &review->problems : &problems, arena);
    if (change->verdict.stopped || is_sent(review, stored, change->fhl))
        change->fhl = STR("");
    if (change->fhl.n == 0 && change->waiting == stored->waiting &&
        change->verdict.stopped == stored->verdict.stopped &&
        g_str_equal(change->verdict.remark, stored->verdict.remark))
        return false;

    if (problems.errors)
        change->hospital_case = case_for_house(review->rules, house, &problems, arena);
    return true;
}

/* Once the change has been published. */
static Standing standing_after(const Change *change, Parts required)
{
    StoredHouse after = *change->stored;
    after.verdict = change->verdict;
    if (change->fhl.n > 0) {
        after.reply = after.fhl.body.n > 0 ? (StoredReply){0} : after.reply;
        after.fhl.body = change->fhl;
    }
    return house_standing(&after, required);
}

/* A master whose houses all lack their GDS has no totals, but it has a route. */
static MasterTally start_tally(const Master *master, const House *houses, size_t n, Arena *arena)
{
    const Consignment *total = &master->total;
    MasterTally tally = {.pieces = total->pieces};
    const HouseRecord *manifest = NULL;
    if (master->first) {
        tally.weight = weight_format(total->weight, total->unit, arena);
        tally.unit = total->unit == UNIT_POUNDS ? "L" : "K";
        manifest = house_record(master->first, SLOT_MANIFEST);
    }
    for (size_t i = 0; i < n && !manifest; i++)
        manifest = house_record(&houses[i], SLOT_MANIFEST);
    if (manifest) {
        tally.origin = arena_copy(arena, record_field(manifest, "AirportOrigin")).p;
        tally.destination = arena_copy(arena, manifest_destination(manifest)).p;
        tally.flight = arena_printf(arena, "%.*s%.*s", STR_ARG(record_field(manifest, "ImportingCarrier")),
                                    STR_ARG(record_field(manifest, "FlightNumber")));
    }
    return tally;
}

/* Returns false if the plan filled up first. What it holds is then not found again, so each round gains. */
static bool plan_master(Work *work, Str key, Plan *plan)
{
    StoredHouses stored = stored_by_master(work, key);
    House *houses = arena_make(work->arena, House, stored.n);
    size_t n = 0;
    for (size_t i = 0; i < stored.n; i++)
        if (!stored.items[i].cancelled)
            houses[n++] = stored.items[i].house;

    const AirRules *rules = &((const AirSettings *)work->settings)->rules;
    Review review = {work, rules, master_add_up(houses, n), {work->arena}};
    fhl_check_master(&review.master, &review.problems);
    for (size_t i = 0; i < stored.n; i++)
        review.has_news |= stored.items[i].received >= plan->version_since;

    MasterVerdict verdict = {key, .tally = start_tally(&review.master, houses, n, work->arena)};
    bool stops_any = false;
    for (size_t i = 0; i < stored.n; i++) {
        if (plan->changes.n >= MAX(MAX_CHANGES, stored.n / MAX_ROUNDS))
            return false;
        Change change;
        if (review_house(&review, &stored.items[i], &change))
            list_add(work->arena, &plan->changes, change);
        stops_any |= change.verdict.stopped != 0;
        verdict.tally.houses[standing_after(&change, rules->required)]++;
    }

    if (review.problems.errors && stops_any && !review.house_too_big)
        verdict.hospital_case = case_for_master(rules, houses, n, &review.problems, work->arena);
    list_add(work->arena, &plan->masters, verdict);
    return true;
}

void *air_compute(Work *work, Mark *marks, size_t n)
{
    Plan *plan = arena_make(work->arena, Plan, 1);
    plan->version_since = stored_settings(work).version_since;
    Strs overdue = {0};
    for (Mark *mark = marks; mark < marks + n; mark++) {
        if (!is_master_number(mark->key))
            list_add(work->arena, &overdue, mark->key);
        else
            mark->unfinished = plan->changes.n >= MAX_CHANGES || !plan_master(work, mark->key, plan);
    }
    plan->overdue = stored_by_keys(work, &overdue);
    return plan;
}

static void send_fhl(Work *work, const Change *change)
{
    const StoredHouse *stored = change->stored;
    const HouseKey *key = &stored->house.key;
    QueuedFhl fhl = {change->fhl, arena_printf(work->arena, "%s_%s.fhl", work_sequence(work), key->text),
                     work->now};
    work_send(work, &(Output){str_of(key->text), fhl.name, fhl.body, stored->message});
    stored_save_fhl(work, key, &fhl, change->verdict.remark);

    /* The airline's reply was to the FHL that this one replaces. */
    if (stored->fhl.body.n > 0 && stored->reply.arrival) {
        stored_save_reply(work, key, &(StoredReply){0});
        work_end_alert(work, rejection_alert(key, work->arena));
    }
}

/* A house that has had an FHL since its last record is not overdue, whatever is required of it now. */
static void remind_of(Work *work, const WaitingHouse *house)
{
    int64_t due = house->received + ((const AirSettings *)work->settings)->incomplete_after;
    if (house->queued < house->received)
        work_remind(work, house->key, MAX(due - work->now, 0));
}

/* The house was judged by other `required_parties` before. */
static void publish_waiting(Work *work, const StoredHouse *stored, int waiting)
{
    const HouseKey *key = &stored->house.key;
    stored_save_waiting(work, key, waiting);
    if (waiting)
        remind_of(work, &(WaitingHouse){str_of(key->text), stored->received, stored->fhl.time});
    else
        work_end_alert(work, incomplete_alert(key, work->arena));
}

static void publish_change(Work *work, const Change *change)
{
    const HouseKey *key = &change->stored->house.key;
    if (change->fhl.n > 0)
        send_fhl(work, change);
    else
        stored_save_verdict(work, key, &change->verdict);

    if (change->waiting != change->stored->waiting)
        publish_waiting(work, change->stored, change->waiting);

    if (change->hospital_case)
        work_open_case(work, change->hospital_case);
    else if (change->stored->verdict.stopped)
        work_close_case(work, str_of(key->text),
                        change->waiting ? "The house is now incomplete" : "The house now fits an FHL");
}

static void alert_if_incomplete(Work *work, const House *house)
{
    Parts lacking = house_lacks(house, ((const AirSettings *)work->settings)->rules.required);
    if (!lacking)
        return;
    const char *text = arena_printf(work->arena, "House %s of master %.*s still lacks %s, and gets no FHL",
                                    key_house(&house->key).p, STR_ARG(key_master(&house->key)),
                                    parts_describe(lacking, work->arena));
    work_raise_alert(work, incomplete_alert(&house->key, work->arena), text);
}

void air_publish(Work *work, const void *data)
{
    const Plan *plan = data;
    for (size_t i = 0; i < plan->changes.n; i++)
        publish_change(work, &plan->changes.items[i]);
    for (size_t i = 0; i < plan->masters.n; i++) {
        const MasterVerdict *master = &plan->masters.items[i];
        masters_save_tally(work, master->key, &master->tally);
        if (master->hospital_case)
            work_open_case(work, master->hospital_case);
        else
            work_close_case(work, master->key, "The master's figures have changed");
    }
    for (size_t i = 0; i < plan->overdue.n; i++)
        if (!plan->overdue.items[i].cancelled)
            alert_if_incomplete(work, &plan->overdue.items[i].house);
}

void air_enrol(Work *work)
{
    const AirSettings *settings = work->settings;
    WaitingHouses houses = stored_waiting(work, settings->rules.required);
    Str marked = STR("");
    for (size_t i = 0; i < houses.n; i++) {
        Str master = str_head(houses.items[i].key, MASTER_LENGTH);
        if (!str_equal(master, marked))
            work_mark(work, master, settings->quiet);
        marked = master;
    }

    StoredSettings before = stored_settings(work);
    if (before.incomplete_after != settings->incomplete_after) {
        houses = stored_waiting(work, 0);
        for (size_t i = 0; i < houses.n; i++)
            remind_of(work, &houses.items[i]);
    }

    int version = (int)settings->rules.fhl_version;
    int64_t since = before.version_since && before.fhl_version == version ? before.version_since : work->now;
    stored_save_settings(work, &(StoredSettings){settings->incomplete_after, version, since});
}
