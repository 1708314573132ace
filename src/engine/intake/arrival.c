#include "engine/intake/arrival.h"

#include "base/clock.h"
#include "engine/process/queue.h"
#include "engine/schedule/wakeup.h"
#include "engine/tables/schema.h"
#include "engine/tables/sides.h"
#include "engine/trace/reference.h"
#include "engine/trace/traffic.h"

static const char *bare_name(const char *name)
{
    if (!name)
        return "";
    for (const char *p = name; *p; p++)
        if (*p == '/' || *p == '\\')
            name = p + 1;
    return name + strspn(name, ".");
}

/* The store would give every byte that is not UTF-8 the same stand-in, and two names would become one. */
static const char *as_utf8(const char *text, Arena *arena)
{
    if (!text || g_utf8_validate(text, -1, NULL))
        return text;
    GString *out = arena_string(arena);
    for (const char *bad; !g_utf8_validate(text, -1, &bad); text = bad + 1)
        g_string_append_printf(out, "%.*s%%%02X", (int)(bad - text), text, (unsigned char)*bad);
    return g_string_append(out, text)->str;
}

static Str stored_key(const Incoming *incoming, Arena *arena)
{
    return schema_fit_key(str_of(as_utf8(incoming->request_key, arena)), arena);
}

/* Each partner has keys of its own, so that one's can neither block nor reveal another's file. */
static Rows find_by_key(Tx *tx, const Incoming *incoming, Str request_key)
{
    return db_query(tx,
                    "SELECT id, digest FROM arrivals WHERE flow = :flow AND request_key = :key "
                    "AND COALESCE(partner, '') = :partner AND received > :since "
                    "ORDER BY request_key DESC, id DESC LIMIT 1",
                    PARAM(flow, incoming->flow->name), PARAM(key, request_key),
                    str_of(incoming->origin.partner), PARAM(since, clock_now() - REQUEST_KEY_LIFE));
}

bool arrival_key_came_before(Tx *tx, const Incoming *incoming)
{
    Str request_key = stored_key(incoming, tx_arena(tx));
    return request_key.n > 0 && find_by_key(tx, incoming, request_key).n > 0;
}

bool arrival_is_known(Tx *tx, Incoming *incoming)
{
    Str request_key = stored_key(incoming, tx_arena(tx)), digest;
    if (request_key.n == 0)
        return false;
    Rows rows = find_by_key(tx, incoming, request_key);
    if (!rows_next(&rows, &incoming->id, &digest))
        return false;
    incoming->result = str_equal(digest, draft_digest(incoming->body)) ? INCOMING_REPEATED : INCOMING_CLASH;
    return true;
}

/* Only an incidental arrival writes to `flows`, so that files cost no more. */
#define NEWEST NEWEST_ARRIVAL(":flow")
#define LAST_FILE_TIME                                                                                       \
    "CASE WHEN last_incidental = " NEWEST                                                                    \
    " THEN file_before ELSE (SELECT received FROM arrivals WHERE id = " NEWEST ") END"

/* A listed partner's file must not hide that the one from the flow's own `from` has not come. */
static void note_for_expect(Tx *tx, const Incoming *incoming, int64_t id, int64_t now)
{
    const Flow *flow = incoming->flow;
    const Side *side = flow_reading_side(flow, &incoming->origin);
    if (side->partner && !incoming->incidental)
        side_note_file(tx, side, now);
    if (incoming->incidental || (side->partner && flow->own.endpoints[ROLE_FROM].n > 0))
        db_exec(tx,
                "UPDATE flows SET last_incidental = :id, file_before = " LAST_FILE_TIME " WHERE name = :flow",
                id, PARAM(flow, flow->name));
}

typedef struct {
    int64_t id, size;
    Str digest; /* Only a request key is compared by it, so it is empty for what is not a draft. */
} SavedBody;

static SavedBody save_body(Tx *tx, const Incoming *incoming)
{
    Draft *draft = incoming->body;
    if (draft)
        return (SavedBody){
            .id = draft_save(tx, draft), .size = draft_size(draft), .digest = draft_digest(draft)};
    if (incoming->shared_body)
        return (SavedBody){
            .id = incoming->shared_body, .size = body_size(tx, incoming->shared_body), .digest = STR("")};
    return (SavedBody){
        .id = body_put(tx, incoming->bytes), .size = (int64_t)incoming->bytes.n, .digest = STR("")};
}

void arrival_add(Tx *tx, Incoming *incoming)
{
    const Flow *flow = incoming->flow;
    Arena *arena = tx_arena(tx);
    Str request_key = stored_key(incoming, arena);
    if (arrival_is_known(tx, incoming))
        return;

    SavedBody saved = save_body(tx, incoming);
    int64_t body = saved.id, id = db_next_id(tx), now = clock_now();
    const char *name = as_utf8(bare_name(incoming->name), arena);
    if (!*name)
        name = sequence_text(id, arena);
    note_for_expect(tx, incoming, id, now);
    const ArrivalOrigin *origin = &incoming->origin;
    int64_t came_with = incoming->enclosed && !incoming->came_with ? id : incoming->came_with;
    int64_t own_time = origin->own_time > 0 ? MIN(origin->own_time, now) : now;
    db_exec(
        tx,
        "INSERT INTO arrivals VALUES (:id, :flow, :name, :source, :now, :size, :body, :digest, "
        ":request_key, :return_address, :headers, :partner, :sender, :actor, :endpoint, :format, :own_time, "
        ":cause, :replay_of, :came_with, :is_cover, 0, 0, :is_addressed, :n_flows_passed)",
        id, PARAM(flow, flow->name), name, origin->source, now, saved.size, body, db_blob(saved.digest),
        PARAM(request_key, request_key.n > 0 ? request_key.p : NULL), incoming->return_address,
        PARAM(headers, db_blob(headers_pack(&incoming->headers, arena))), origin->partner,
        PARAM(sender, sender_kind_names[origin->sender]), origin->actor, db_id(origin->endpoint),
        PARAM(format, arrival_format_names[origin->format]), own_time, db_id(origin->cause),
        PARAM(replay_of, db_id(origin->rank)), db_id(came_with), incoming->is_cover, origin->is_addressed,
        incoming->n_flows_passed);
    reference_add(tx, str_of(name), id);

    Str key = flow->kind->split ? STR("") : flow->kind->inputs.key_of(flow->own.settings, name);
    db_exec(tx,
            "INSERT INTO messages (id, flow, partner, arrival, state, key, body, changed, whole, given) "
            "VALUES (:id, :flow, :partner, :id, 'waiting', :key, :body, :now, :whole, :is_given)",
            id, PARAM(flow, flow->name), str_of(origin->partner), PARAM(key, schema_fit_key(key, arena)),
            body, now, PARAM(whole, flow->kind->split != NULL), incoming->is_given);
    wake_flow(tx, flow->name);
    incoming->id = id;
    incoming->result = INCOMING_NEW;
}

int64_t arrival_last_time(Tx *tx, const char *flow)
{
    return db_number(tx, "SELECT received FROM arrivals WHERE id = " NEWEST, flow);
}

int64_t arrival_last_file_time(Tx *tx, const char *flow)
{
    return db_number(tx, "SELECT " LAST_FILE_TIME " FROM flows WHERE name = :flow", flow);
}

void arrival_conclude(Tx *tx, const Incoming *incoming, const Message *outcome, EarlierCases cases)
{
    Message message = *outcome;
    message.id = message.arrival = message.origin.rank = incoming->id;
    message.origin.partner = incoming->origin.partner;
    message.key = schema_fit_key(message.key, tx_arena(tx));
    db_exec(tx, "UPDATE messages SET key = :key, whole = 0 WHERE id = :id", message.key, message.id);
    queue_record(tx, &message);
    if (cases == EARLIER_CASES_CLOSE)
        queue_close_cases(tx, incoming->flow->name, &message);
    traffic_add(tx, incoming->flow->name, (Traffic){.handled = 1});
}
