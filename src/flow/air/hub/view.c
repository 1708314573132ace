#include "flow/air/hub/view.h"

#include "flow/air/hub/outbox.h"
#include "flow/air/hub/refusals.h"
#include "flow/air/hub/replaced.h"
#include "flow/air/hub/twins.h"
#include "format/json/values.h"

#include <inttypes.h>

static void add_clause(GString *text, int64_t n, const char *of_one, const char *of_many)
{
    if (n > 0)
        g_string_append_printf(text, "%s%" PRId64 " %s", text->len > 0 ? ", " : "", n,
                               n == 1 ? of_one : of_many);
}

static void add_sentence(GString *text, const char *sentence)
{
    g_string_append_printf(text, "%s%s", text->len > 0 ? ". " : "", sentence);
}

/* A master as it stands now, with what the job does not hear of. */
typedef struct {
    StoredMaster stored;
    int64_t houses[N_STANDINGS];
    int64_t refused; /* Houses in the hospital. */
} MasterView;

static MasterView view_master(Work *work, Str number)
{
    MasterView view = {.stored = masters_get(work, number), .refused = refusals_count(work, number)};
    memcpy(view.houses, view.stored.tally.houses, sizeof view.houses);

    /* The job counted each as sent when it queued its FHL. */
    StoredHouses open = outbox_houses(work, number);
    for (StoredHouse *stored = open.items; stored < open.items + open.n; stored++) {
        HouseStanding actual = house_standing(stored);
        for (size_t i = 0; i < stored->copies.n; i++)
            stored->copies.items[i].undelivered = NULL;
        HouseStanding counted = house_standing(stored);
        if (view.houses[counted] > 0) {
            view.houses[counted]--;
            view.houses[actual]++;
        }
    }
    return view;
}

static void list_obstacles(const MasterView *view, GString *why)
{
    const int64_t *n = view->houses;
    const MasterTally *tally = &view->stored.tally;
    add_clause(why, view->refused, "house is in the hospital", "houses are in the hospital");
    if (!view->stored.pending) {
        bool lacks_route = tally->routes && !tally->origin && n[HOUSE_STOPPED] > 0;
        add_clause(why, n[HOUSE_INCOMPLETE], "house is incomplete", "houses are incomplete");
        add_clause(why, lacks_route ? 0 : n[HOUSE_STOPPED], "house fits no FHL", "houses fit no FHL");
        add_clause(why, n[HOUSE_REJECTED], "house was rejected by the airline",
                   "houses were rejected by the airline");
        add_clause(why, n[HOUSE_UNDELIVERED], "FHL was not delivered", "FHLs were not delivered");
        if (lacks_route)
            add_sentence(why, "Its houses give different routes");
        if (tally->holdup) {
            add_sentence(why, "Its FHLs wait for ");
            g_string_append(why, tally->holdup);
        }
    }
    if (view->stored.rejection.text)
        add_sentence(why, "The airline rejected the master");
}

/* Returns its state, and gives the reason in words. */
static const char *judge(const MasterView *view, GString *why)
{
    list_obstacles(view, why);
    if (why->len > 0)
        return "blocked";

    const int64_t *n = view->houses;
    if (view->stored.pending)
        g_string_assign(why, "It has just changed, and its FHLs go once it is quiet");
    else
        add_clause(why, n[HOUSE_WAITING], "FHL has yet to leave", "FHLs have yet to leave");
    if (why->len > 0)
        return "waiting";

    add_clause(why, n[HOUSE_ACCEPTED], "house was received by the airline",
               "houses were received by the airline");
    add_clause(why, n[HOUSE_SENT], "house was sent, with no reply yet",
               "houses were sent, with no reply yet");
    add_clause(why, n[HOUSE_STORED], "house came as an FHL", "houses came as FHLs");
    if (why->len > 0)
        return "ready";
    g_string_assign(why, n[HOUSE_CANCELLED] > 0 ? "All of its houses are cancelled" : "It has no houses");
    return "cancelled";
}

static json_t *split_to_json(const char *text, char separator)
{
    json_t *list = json_array();
    for (Str rest = str_of(text); rest.n > 0;) {
        Str item = str_cut(&rest, separator);
        json_array_append_new(list, json_stringn(item.p, item.n));
    }
    return list;
}

static json_t *rejection_to_json(const MasterRejection *rejection, Arena *arena)
{
    if (!rejection->text)
        return json_null();
    return json_pack("{so so}", "time", json_time(rejection->time, arena), "reasons",
                     split_to_json(rejection->text, '\n'));
}

json_t *master_to_json(Work *work, Str master)
{
    MasterView view = view_master(work, master);
    const StoredMaster *stored = &view.stored;
    if (!stored->changed && !view.refused)
        return NULL;
    json_t *houses = json_pack("{sI}", "refused", (json_int_t)view.refused);
    for (HouseStanding standing = 0; standing < N_STANDINGS; standing++)
        json_object_set_new(houses, standing_names[standing], json_integer(view.houses[standing]));

    const MasterTally *tally = &stored->tally;
    GString *why = arena_string(work->arena);
    const char *state = judge(&view, why);
    return json_pack("{ss% ss ss+ sb so so ss? ss? ss? sI ss? ss? so sb ss? so}", "master", master.p,
                     master.n, "state", state, "summary", why->str, ".", "pending", stored->pending,
                     "changed", json_time(stored->changed, work->arena), "houses", houses, "origin",
                     tally->origin, "destination", tally->destination, "flight", tally->flight, "pieces",
                     (json_int_t)tally->pieces, "weight", tally->weight, "unit", tally->unit, "routes",
                     split_to_json(tally->routes, ' '), "route_chosen", stored->chosen_route.n > 0,
                     "waits_for", tally->holdup, "rejection",
                     rejection_to_json(&stored->rejection, work->arena));
}

static json_t *field_of(const House *house, const char *slot, const char *name)
{
    const HouseRecord *record = house_record(house, slot);
    Str value = record ? house_record_field(record, name) : STR("");
    return value.n > 0 ? json_stringn(value.p, value.n) : json_null();
}

static json_t *lacks_to_json(Parts lacking, Arena *arena)
{
    json_t *list = json_array();
    for (unsigned part = 1; part <= lacking; part <<= 1)
        if (lacking & part)
            json_array_append_new(list, json_string(parts_describe((Parts)part, arena)));
    return list;
}

static json_t *delivery_to_json(const QueuedFhl *fhl, const Undelivered *undelivered)
{
    if (fhl->unsent)
        return json_pack("{ss}", "state", "unsent");
    if (!undelivered)
        return json_pack("{ss}", "state", output_state_names[OUTPUT_DELIVERED]);
    return json_pack("{ss sI ss ss?}", "state", output_state_names[undelivered->state], "id",
                     (json_int_t)undelivered->delivery, "to", undelivered->to, "cause", undelivered->cause);
}

static json_t *fhl_to_json(const QueuedFhl *fhl, const Undelivered *undelivered, Arena *arena)
{
    if (fhl->body.n == 0)
        return json_null();
    Str text = type_b_wrap(fhl->header, fhl->body, arena);
    return json_pack("{ss so ss% so}", "name", fhl->name, "queued", json_time(fhl->time, arena), "text",
                     text.p, text.n, "delivery", delivery_to_json(fhl, undelivered));
}

/* Where no side takes it, an archive's copy must not pass for a delivery. */
static json_t *last_fhl_to_json(const HouseCopies *copies, Arena *arena)
{
    const HouseCopy *foremost = copies_foremost(copies);
    QueuedFhl fhl = foremost->fhl;
    fhl.unsent |= !copy_counts(foremost);
    return fhl_to_json(&fhl, foremost->undelivered, arena);
}

static json_t *reply_to_json(const StoredReply *reply, const char *partner, Arena *arena)
{
    if (!reply->arrival)
        return json_null();
    return json_pack("{sb so ss ss?}", "rejected", reply->rejected, "time", json_time(reply->time, arena),
                     "text", reply->text, "partner", partner);
}

json_t *house_to_json(Work *work, const StoredHouse *stored)
{
    Arena *arena = work->arena;
    const House *house = &stored->house;
    const HouseCopy *replier = copies_replier(&stored->copies);
    json_t *json = json_pack("{ss ss? ss so sI so ss so so so}", "house", key_house(&house->key).p, "owner",
                             owner_partner(stored->owner), "state", standing_names[house_standing(stored)],
                             "received", json_time(stored->received, arena), "message",
                             (json_int_t)stored->message, "lacks", lacks_to_json(stored_lacks(stored), arena),
                             "remark", stored->verdict.remark, "tracking_ids",
                             json_texts(house->tracking_ids), "fhl", last_fhl_to_json(&stored->copies, arena),
                             "reply", reply_to_json(&replier->reply, replier->partner, arena));

    static const struct {
        const char *member, *slot, *field;
    } FACTS[] = {
        {"goods", SLOT_MANIFEST, "DescriptionOfGoods"},
        {"pieces", SLOT_GOODS, "Pieces"},
        {"shipper", SLOT_SHIPPER, "PartyName"},
        {"consignee", SLOT_CONSIGNEE, "PartyName"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FACTS); i++)
        json_object_set_new(json, FACTS[i].member, field_of(house, FACTS[i].slot, FACTS[i].field));

    HouseWeight weight = house_weight(house);
    bool has_unit = weight.number.n > 0 || house_record(house, SLOT_MANIFEST);
    json_object_set_new(json, "weight",
                        weight.number.n > 0 ? json_stringn(weight.number.p, weight.number.n) : json_null());
    json_object_set_new(json, "unit", has_unit ? json_sprintf("%c", weight.unit) : json_null());
    json_object_set_new(json, "amended", json_boolean(stored->amended));
    json_object_set_new(json, "reused", json_boolean(stored->twin.n > 0));
    json_object_set_new(json, "no_receiver", json_boolean(stored->verdict.unrouted));
    return json;
}

static json_t *replaced_to_json(Work *work, const HouseKey *key)
{
    enum { MOST_SHOWN = 20 };
    Strs keys = {.items = (Str[]){str_of(key->text)}, .n = 1};
    ReplacedFhls replaced = replaced_of(work, &keys);
    UndeliveredList undelivered = work_undelivered(work, &keys);
    json_t *list = json_array();
    for (size_t i = 0; i < MIN(replaced.n, MOST_SHOWN); i++) {
        const ReplacedFhl *one = &replaced.items[i];
        json_t *json =
            fhl_to_json(&one->fhl, undelivered_find(&undelivered, one->key, one->fhl.name), work->arena);
        json_object_set_new(json, "reply", reply_to_json(&one->reply, one->replier, work->arena));
        json_array_append_new(list, json);
    }
    return list;
}

static json_t *receivers_to_json(const HouseCopies *copies, Arena *arena)
{
    static const char *const ROLES[] = {
        [COPY_COUNTS] = "receiver", [COPY_EXTRA] = "copy", [COPY_FORMER] = "former"};
    json_t *list = json_array();
    for (const HouseCopy *copy = copies->items; copy < copies->items + copies->n; copy++)
        if (copy->partner)
            json_array_append_new(list, json_pack("{ss ss so so}", "partner", copy->partner, "role",
                                                  ROLES[copy->role], "fhl",
                                                  fhl_to_json(&copy->fhl, copy->undelivered, arena), "reply",
                                                  reply_to_json(&copy->reply, copy->partner, arena)));
    return list;
}

json_t *house_to_json_in_full(Work *work, const StoredHouse *stored)
{
    json_t *json = house_to_json(work, stored);
    json_object_set_new(json, "also_on", json_texts(twins_masters(work, stored)));
    json_object_set_new(json, "receivers", receivers_to_json(&stored->copies, work->arena));
    json_object_set_new(json, "earlier_fhls", replaced_to_json(work, &stored->house.key));
    return json;
}
