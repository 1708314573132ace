#include "engine/process/queue.h"

#include "base/clock.h"
#include "engine/process/act.h"
#include "engine/tables/schema.h"
#include "engine/trace/reference.h"
#include "format/json/lines.h"
#include "format/json/text.h"

#include <inttypes.h>

/* Its origin, and whether it was edited, must be known. */
static void take_context(Message *message, Str packed, Arena *arena)
{
    message->context = context_unpack(packed, message->edited, arena);
    if (message->origin.format == FORMAT_TEXT)
        message->context.form.utf8 = true;
    if (message->context.inner)
        message->file = arena_printf(arena, "%s%s", message->file, message->context.inner);
}

QueueEntries queue_head(Tx *tx, const Flow *flow, int64_t arrival, size_t max)
{
    Arena *arena = tx_arena(tx);
    Rows rows = db_query(tx,
                         "SELECT m.id, m.arrival, a.name, m.key, m.context, m.original IS NOT NULL, m.body, "
                         "b.size, " SMALL_BODY ", m.crashes, m.whole, m.parts, m.parts_hash, a.headers, "
                         "CASE m.consent WHEN " CONSENT_GIVEN " THEN m.consent ELSE 0 END, "
                         "m.partner, m.by_job, m.given, m.code IS NOT NULL, a.size, " ORIGIN_COLUMNS " "
                         "FROM messages m "
                         "LEFT JOIN arrivals a ON a.id = m.arrival LEFT JOIN bodies b ON b.id = m.body "
                         "WHERE m.flow = :flow AND m.state = 'waiting' AND m.arrival >= :arrival "
                         "ORDER BY m.arrival, m.id LIMIT :n",
                         PARAM(flow, flow->name), arrival, PARAM(n, max));
    QueueEntries entries = {arena_make(arena, QueueEntry, rows.n), rows.n, rows.n};
    for (QueueEntry *entry = entries.items; entry < entries.items + entries.n; entry++) {
        Message *message = &entry->message;
        Str context = {0}, headers = {0};
        const char *partner = "";
        OriginRow origin = {0};
        rows_next(&rows, &message->id, &message->arrival, &message->file, &message->key, &context,
                  &message->edited, &entry->body, &entry->size, &message->body, &entry->crashes,
                  &entry->whole, &entry->parts, &entry->parts_hash, &headers, &message->apply_anyway,
                  &partner, &message->by_job, &message->is_given, &entry->was_case, &entry->arrival_size,
                  ORIGIN_SLOTS(origin));
        message->origin = origin_of(&origin);
        /* A job's case hangs on any arrival, and is not that sender's. */
        message->origin.partner = owner_partner(partner);
        message_set_sender(message, flow);
        take_context(message, context, arena);
        message->headers = headers_unpack(headers, arena);
        if ((int64_t)message->body.n < entry->size)
            message->body = (Str){0};
        message->problems.arena = arena;
        entry->stored_key = message->key;
    }
    return entries;
}

bool queue_read_body(Hub *hub, QueueEntry *entry, Arena *arena, GError **error)
{
    if (entry->message.body.p)
        return true;
    Tx *tx = hub_read(hub, READ_JOB, arena);
    entry->message.body = body_get(tx, entry->body);
    return db_commit(tx, error);
}

static bool is_json_lines(const Flow *flow, const Message *message)
{
    const Reading *reading = flow_reading_in(flow, message->settings);
    if (!reading || (message->origin.format != FORMAT_FILE && message->origin.format != FORMAT_TEXT))
        return false;
    return message->context.form.records.delimiter == JSON_LINES ||
           json_lines_are_certain(reading->layout, message->body);
}

static ArrivalFormat format_of(const Flow *flow, const Message *message)
{
    if (!looks_like_json(message->body) || is_json_lines(flow, message))
        return message->origin.format == FORMAT_TEXT ? FORMAT_TEXT : FORMAT_FILE;
    if (message->origin.format == FORMAT_EDIT)
        return FORMAT_EDIT;
    return act_is_in(flow->kind, message->body) ? FORMAT_ACT : FORMAT_JSON;
}

void queue_settle_format(const Flow *flow, Message *message, Arena *arena)
{
    Str body = message->body;
    message->format = format_of(flow, message);
    /* A byte order mark is how every reader learns that text is UTF-8, whatever else says otherwise. */
    if (message->format == FORMAT_TEXT && message->id == message->arrival && body.n > 0 &&
        !str_starts(body, UTF8_BOM)) {
        GString *marked = arena_string(arena);
        string_append(marked, UTF8_BOM);
        string_append(marked, body);
        message->body = str_of_string(marked);
    }
}

int64_t queue_add(Tx *tx, const char *flow, const Message *whole, const PackedPart *part)
{
    int64_t body = body_put(tx, part->body), id = db_next_id(tx);
    db_exec(tx,
            "INSERT INTO messages (id, flow, partner, arrival, state, key, context, body, changed, given) "
            "VALUES (:id, :flow, :partner, :arrival, 'waiting', :key, :context, :body, :now, :is_given)",
            id, flow, PARAM(partner, message_owner(whole)), whole->arrival, whole->is_given,
            PARAM(key, schema_fit_key(part->key, tx_arena(tx))), db_blob(part->context), body,
            PARAM(now, clock_now()));
    return id;
}

static const char *problems_text(const Message *message, Arena *arena)
{
    if (message->problems.n == 0)
        return NULL;
    json_auto_t *json = problems_to_json(&message->problems);
    if (message->origin.partner)
        problems_add_partner_messages(&message->problems, json);
    return arena_own(arena, json_dumps(json, JSON_COMPACT), free);
}

/* What tells apart groups of cases with one code. The cure for `not-yours` is to give the records to the
 * sender, so each sender has a group of its own. */
static const char *detail_of(const Message *message, const Problem *sick, Arena *arena)
{
    return g_str_equal(sick->code, CODE_NOT_YOURS) ? message_owner(message) : problem_detail(sick, arena);
}

void queue_record(Tx *tx, const Message *message)
{
    Arena *arena = tx_arena(tx);
    const Problem *sick =
        message->state == MESSAGE_HOSPITAL ? problems_first_error(&message->problems) : NULL;
    db_exec(tx,
            "UPDATE messages SET state = :state, code = :code, detail = :detail, note = :note, problems = "
            ":problems, "
            "consent = :asks_consent, changed = :now, crashes = 0 WHERE id = :id",
            PARAM(state, message_state_names[message->state]), PARAM(code, sick ? sick->code : NULL),
            PARAM(detail, sick ? detail_of(message, sick, arena) : NULL),
            PARAM(note, sick ? problems_cause(&message->problems, arena) : message->note),
            PARAM(problems, problems_text(message, arena)), PARAM(asks_consent, sick && sick->overridable),
            PARAM(now, clock_now()), message->id);
    references_add(tx, &message->references, message->id);
    /* An arrival that is one message is known by its name already. */
    if (message->id != message->arrival)
        reference_add(tx, message->key, message->id);
}

bool queue_is_unchanged(Tx *tx, const QueueEntry *entry)
{
    const char *state;
    int64_t body, parts;
    Rows rows = db_query(tx, "SELECT state, body, parts FROM messages WHERE id = :id", entry->message.id);
    return rows_next(&rows, &state, &body, &parts) && g_str_equal(state, "waiting") && body == entry->body &&
           parts == entry->parts;
}

static void record_if_unchanged(Tx *tx, void *arg)
{
    QueueEntry *entry = arg;
    if (!queue_is_unchanged(tx, entry))
        return;
    queue_record(tx, &entry->message);

    Strs names =
        rows_texts(db_query(tx, "SELECT flow FROM messages WHERE id = :id", entry->message.id), tx_arena(tx));
    const Flow *flow = names.n > 0 ? config_flow(entry->hub->config, names.items[0].p) : NULL;
    if (flow && flow->kind->cases.opened) {
        Work work = flow_work(flow, tx);
        flow->kind->cases.opened(&work, (Message *[]){&entry->message}, 1);
    }
}

bool queue_refuse(Hub *hub, const QueueEntry *entry, const ProblemDef *def, const char *cause, GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    QueueEntry refused = *entry;
    refused.hub = hub;
    Message *message = &refused.message;
    *message = (Message){.id = entry->message.id, .state = MESSAGE_HOSPITAL, .problems.arena = arena};
    problem_add(&message->problems, def, (Place){entry->message.file}, "%s", cause);
    problem_word_for_partner(&message->problems,
                             "We could not process it. The fault is ours, and you need not send it again.");
    message->arrival = entry->message.arrival;
    message->origin = entry->message.origin;
    message->side = entry->message.side;
    message->settings = entry->message.settings;
    message->key = entry->stored_key;
    return hub_write(hub, record_if_unchanged, &refused, error);
}

void queue_release(Tx *tx, const char *flow, const char *partner, Str key)
{
    db_exec(
        tx,
        "UPDATE messages SET state = 'waiting', note = NULL WHERE unindexed_text(state) = 'held' AND id IN "
        "(SELECT id FROM messages WHERE flow = :flow AND key = :key AND " IS_STUCK
        " AND partner = :partner ORDER BY arrival, id LIMIT :n)",
        flow, key, partner, PARAM(n, QUEUE_BATCH));
}

void queue_close_cases(Tx *tx, const char *flow, const Message *message)
{
    const char *reason = arena_printf(tx_arena(tx), "Replaced by message %" PRId64, message->id);
    /* An edit that mends a key joins what its own file has under that key, and is no later version of it. */
    int64_t before = message->edited ? 0 : message->id;
    /* A replay closes its original's cases, but none that came after that. And a case that a job opened holds
     * what was stored, so to mend it answers no file's refusal. A partner answers no refusal of another's. */
    db_exec(tx,
            "UPDATE messages SET state = 'filtered', note = :reason, changed = :now WHERE id IN "
            "(SELECT id FROM messages m WHERE flow = :flow AND key = :key AND " IS_STUCK
            " AND (partner = :partner OR by_job = 1 OR (:partner = '' AND " IS_ABOUT_DATA "))"
            " AND (arrival, id) < (:arrival, :id) AND (SELECT " ARRIVAL_RANK " FROM arrivals a "
            "WHERE a.id = m.arrival) <= :rank AND (by_job = 1 OR NOT EXISTS "
            "(SELECT 1 FROM messages WHERE id = :message AND by_job = 1)) ORDER BY arrival, id LIMIT 10000)",
            reason, PARAM(now, clock_now()), flow, message->key, PARAM(partner, message_owner(message)),
            message->arrival, PARAM(id, before), message->origin.rank, PARAM(message, message->id));
}

Ints queue_of_arrival(Tx *tx, const char *flow, int64_t arrival, int64_t max)
{
    Ints ids = {0};
    for (const char *const *state = message_state_names; *state; state++) {
        Rows rows = db_query(tx,
                             "SELECT id FROM messages WHERE flow = :flow AND state = :state "
                             "AND seek(arrival, :arrival) ORDER BY arrival, id LIMIT :n",
                             flow, PARAM(state, *state), arrival, PARAM(n, max));
        for (int64_t id; rows_next(&rows, &id);)
            list_add(tx_arena(tx), &ids, id);
    }
    ints_sort(&ids);
    return ids;
}
