#include "flow/air/hub/view.h"

#include "flow/air/hub/hub.h"
#include "ops/json.h"

#include <inttypes.h>

static void add_clause(GString *text, int64_t n, const char *of_one, const char *of_many)
{
    if (n > 0)
        g_string_append_printf(text, "%s%" PRId64 " %s", text->len > 0 ? ", " : "", n,
                               n == 1 ? of_one : of_many);
}

/* Returns its state, and gives the reason in words. */
static const char *judge(const StoredMaster *master, GString *why)
{
    const int64_t *n = master->tally.houses;
    add_clause(why, master->refused, "house is in the hospital", "houses are in the hospital");
    if (!master->pending) {
        add_clause(why, n[HOUSE_INCOMPLETE], "house is incomplete", "houses are incomplete");
        add_clause(why, n[HOUSE_STOPPED], "house fits no FHL", "houses fit no FHL");
        add_clause(why, n[HOUSE_REJECTED], "house was rejected by the airline",
                   "houses were rejected by the airline");
    }
    if (why->len > 0)
        return "blocked";

    if (master->pending)
        g_string_assign(why, "It has just changed, and its FHLs go once it is quiet");
    else
        add_clause(why, master->undelivered, "FHL has yet to leave", "FHLs have yet to leave");
    if (why->len > 0)
        return "waiting";

    add_clause(why, n[HOUSE_ACCEPTED], "house was received by the airline",
               "houses were received by the airline");
    add_clause(why, n[HOUSE_SENT], "house was sent, with no reply yet",
               "houses were sent, with no reply yet");
    add_clause(why, n[HOUSE_STORED], "house came as an FHL", "houses came as FHLs");
    if (why->len > 0)
        return "ready";
    g_string_assign(why, "All of its houses are cancelled");
    return "cancelled";
}

json_t *master_to_json(Work *work, Str master)
{
    StoredMaster found = masters_get(work, master);
    if (!found.changed && !found.refused)
        return NULL;
    const MasterTally *tally = &found.tally;
    json_t *houses = json_pack("{sI}", "refused", (json_int_t)found.refused);
    for (Standing standing = 0; standing < HOUSE_WAITING; standing++)
        json_object_set_new(houses, standing_names[standing], json_integer(tally->houses[standing]));

    GString *why = arena_string(work->arena);
    const char *state = judge(&found, why);
    return json_pack("{ss% ss ss+ sb so so ss? ss? ss? sI ss? ss?}", "master", master.p, master.n, "state",
                     state, "summary", why->str, ".", "pending", found.pending, "changed",
                     json_time(found.changed, work->arena), "houses", houses, "origin", tally->origin,
                     "destination", tally->destination, "flight", tally->flight, "pieces",
                     (json_int_t)tally->pieces, "weight", tally->weight, "unit", tally->unit);
}

static json_t *field_of(const House *house, const char *slot, const char *name)
{
    const HouseRecord *record = house_record(house, slot);
    Str value = record ? record_field(record, name) : STR("");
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

static json_t *fhl_to_json(const QueuedFhl *fhl, Arena *arena)
{
    if (fhl->body.n == 0)
        return json_null();
    return json_pack("{ss so ss%}", "name", fhl->name, "queued", json_time(fhl->time, arena), "text",
                     fhl->body.p, fhl->body.n);
}

static json_t *reply_to_json(const StoredReply *reply, Arena *arena)
{
    if (!reply->arrival)
        return json_null();
    return json_pack("{sb so ss}", "rejected", reply->rejected, "time", json_time(reply->time, arena), "text",
                     reply->text);
}

json_t *house_to_json(Work *work, const StoredHouse *stored)
{
    Arena *arena = work->arena;
    const House *house = &stored->house;
    Parts required = ((const AirSettings *)work->settings)->rules.required;
    json_t *json = json_pack("{ss ss so sI so ss so so so}", "house", key_house(&house->key).p, "state",
                             standing_names[house_standing(stored, required)], "received",
                             json_time(stored->received, arena), "message", (json_int_t)stored->message,
                             "lacks", lacks_to_json(house_lacks(house, required), arena), "remark",
                             stored->verdict.remark, "tracking_ids", json_texts(house->tracking_ids), "fhl",
                             fhl_to_json(&stored->fhl, arena), "reply", reply_to_json(&stored->reply, arena));

    static const struct {
        const char *member, *slot, *field;
    } FACTS[] = {
        {"goods", SLOT_MANIFEST, "DescriptionOfGoods"},
        {"unit", SLOT_MANIFEST, "WeightCode"},
        {"pieces", SLOT_GOODS, "Pieces"},
        {"weight", SLOT_GOODS, "Weight"},
        {"shipper", SLOT_SHIPPER, "PartyName"},
        {"consignee", SLOT_CONSIGNEE, "PartyName"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FACTS); i++)
        json_object_set_new(json, FACTS[i].member, field_of(house, FACTS[i].slot, FACTS[i].field));
    return json;
}
