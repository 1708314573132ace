/* The job: closes a round of control records, renders it, and sends it as a file. */
#include "engine/excerpt.h"
#include "flow/trips/hub/records.h"
#include "flow/trips/hub/review.h"
#include "flow/trips/hub/stored.h"
#include "flow/trips/json.h"
#include "flow/trips/lineup.h"
#include "ops/json.h"

#include <inttypes.h>

enum { RECORDS_A_PAGE = 1000 };

/* All files have it, so that they leave in strict order. */
#define FILE_KEY STR("trip files")

typedef struct {
    int64_t record;
    bool again;
    Trip *trip;
    RecordOutcome outcome;
    Str view, text;
    Holding holding;
    Message *failure;
} Rendered;

typedef struct {
    enum { STEP_NONE, STEP_REVIEW, STEP_CLOSE, STEP_RENDER, STEP_SEND } step;
    int64_t round;
    Review review;
    LIST_OF(Rendered) page;
    Str file;
    Ints messages;
} Plan;

/* Rendering a page */

static Holding holding_of(const Strs *has, Str had, Arena *arena)
{
    g_autoptr(GHashTable) kept = g_hash_table_new(g_str_hash, g_str_equal);
    GString *now = arena_string(arena), *lost = arena_string(arena);
    for (size_t i = 0; i < has->n; i++)
        if (g_hash_table_add(kept, (void *)has->items[i].p))
            g_string_append_c(g_string_append(now, has->items[i].p), '\n');
    while (had.n > 0) {
        const char *name = arena_copy(arena, str_cut(&had, '\n')).p;
        if (!g_hash_table_contains(kept, name))
            g_string_append_c(g_string_append(lost, name), '\n');
    }
    return (Holding){str_of_string(lost), str_of_string(now)};
}

/* Its body is the trip as it stands, for a person to edit. */
static Message *case_of(const Trip *trip, const Problems *problems, Arena *arena)
{
    json_auto_t *json = trip_to_json(trip, arena);
    Message *message = arena_make(arena, Message, 1);
    *message = (Message){.arrival = trip->touched_by,
                         .key = str_of(trip->key),
                         .context = UTF8_CONTEXT,
                         .body = str_of(arena_printf(arena, "%s\n", json_indented(json, arena))),
                         .problems = *problems};
    list_add(arena, &message->references, str_of(trip->heading.trip_id));
    for (const GList *link = trip->orders.head; link; link = link->next)
        list_add(arena, &message->references, str_of(((const Placing *)link->data)->order.oms_ref));
    return message;
}

static void render_one(const Renderer *renderer, const char *now, Rendered *self)
{
    const Sending *sending = trip_sending(self->trip, renderer->arena);
    Rendering rendering = trip_render(renderer, self->trip);
    self->view = view_of(&rendering);
    if (self->view.n == 0 && (sending->sent.n > 0 || (self->again && sending->ever_sent)))
        rendering = trip_render_empty(renderer, self->trip, now);
    if (rendering.problems.errors > 0) {
        self->outcome = OUTCOME_FAILED;
        self->failure = case_of(self->trip, &rendering.problems, renderer->arena);
        return;
    }
    self->outcome = rendering.text.n > 0 ? OUTCOME_IN_FILE : OUTCOME_NOTHING_TO_SEND;
    self->text = rendering.text;
    self->holding = holding_of(&rendering.orders, sending->sent, renderer->arena);
}

static void render_page(Work *work, Plan *plan)
{
    Rows rows = db_query(work->tx,
                         "SELECT id, again, trip FROM trip_records WHERE flow = :flow AND outcome = 0 "
                         "AND round = :round ORDER BY outcome, round, id LIMIT :n",
                         work->flow, plan->round, RECORDS_A_PAGE);
    if (rows.n == 0)
        return;
    Board board = board_new(work->arena);
    Strs keys = {0};
    Rendered row = {0};
    for (const char *key; rows_next(&rows, &row.record, &row.again, &key);) {
        row.trip = board_trip(&board, key);
        list_add(work->arena, &plan->page, row);
        list_add(work->arena, &keys, str_of(key));
    }
    stored_load_trips(work, &board, &keys);
    Renderer renderer = stored_renderer(work, &board, NULL);
    const char *now = depart_at(work->now, renderer.rules->time_zone, work->arena);
    for (size_t i = 0; i < plan->page.n; i++)
        render_one(&renderer, now, &plan->page.items[i]);
}

static void save_rendered(Work *work, int64_t round, const Rendered *self)
{
    const Trip *trip = self->trip;
    const Sending *sending = trip->extra;
    bool failed = self->outcome == OUTCOME_FAILED;
    const char *cause = self->outcome == OUTCOME_NOTHING_TO_SEND
                            ? "It has no eligible order, and the warehouse has none for it."
                            : NULL;
    db_exec(work->tx,
            "UPDATE trip_records SET outcome = :outcome, cause = :cause "
            "WHERE flow = :flow AND round = :round AND id = :id",
            (int)self->outcome, failed ? problems_cause(&self->failure->problems, work->arena) : cause,
            work->flow, round, self->record);
    db_exec(work->tx,
            "UPDATE trips SET view = :view, sent = :sent, ever_sent = :ever_sent, failed = :failed "
            "WHERE flow = :flow AND key = :key",
            self->view, failed ? sending->sent : self->holding.has, sending->ever_sent || self->text.n > 0,
            failed, work->flow, trip->key);
    if (self->text.n > 0)
        db_exec(work->tx, "INSERT INTO trip_entries VALUES (:flow, :id, :message, :text, :lost, :has)",
                work->flow, self->record, trip->message, self->text, self->holding.lost, self->holding.has);
    if (failed)
        work_open_case(work, self->failure);
    else if (sending->failed)
        work_close_case(work, str_of(trip->key), "The trip no longer fails");
}

/* Sending the file */

static void assemble(Work *work, Plan *plan)
{
    Rows rows =
        db_query(work->tx, "SELECT message, text, lost, has FROM trip_entries WHERE flow = :flow ORDER BY id",
                 work->flow);
    size_t n = rows.n;
    Str *texts = arena_make(work->arena, Str, n);
    Holding *holdings = arena_make(work->arena, Holding, n);
    for (size_t i = 0; i < n; i++) {
        int64_t message = 0;
        rows_next(&rows, &message, &texts[i], &holdings[i].lost, &holdings[i].has);
        list_add(work->arena, &plan->messages, message);
    }
    const size_t *order = lineup(holdings, n, work->arena);
    GString *file = arena_string(work->arena);
    for (size_t i = 0; i < n; i++)
        string_append(file, texts[order[i]]);
    plan->file = str_of_string(file);
}

static void send_file(Work *work, const Plan *plan)
{
    const TripSettings *settings = work->settings;
    if (plan->file.n > 0) {
        const char *name =
            arena_printf(work->arena, "%s_%0*" PRId64 ".txt", settings->filename,
                         (int)settings->sequence_width, work_take_number(work, settings->first_sequence));
        int64_t before = db_next_id(work->tx);
        work_send_for(work, &(Output){FILE_KEY, name, plan->file}, &plan->messages);
        db_exec(work->tx,
                "INSERT INTO trip_files VALUES (:flow, :round, :name, :now, (SELECT MIN(delivery) FROM "
                "carried WHERE cause = :message AND delivery > :before))",
                work->flow, plan->round, name, work->now, plan->messages.items[0], before);
        db_exec(work->tx, "DELETE FROM trip_entries WHERE flow = :flow", work->flow);
    }
    db_exec(work->tx, "UPDATE trip_flows SET closed = 0 WHERE flow = :flow", work->flow);
    if (records_are_waiting(work))
        trips_ask_for_file(work);
}

/* The steps */

static void plan_file(Work *work, Plan *plan)
{
    if (!work_may_take_number(work))
        return;
    plan->round = records_rounds(work).closed;
    if (!plan->round) {
        if (trips_settings(work)->enabled && records_are_waiting(work))
            plan->step = STEP_CLOSE;
        return;
    }
    render_page(work, plan);
    plan->step = plan->page.n > 0 ? STEP_RENDER : STEP_SEND;
    if (plan->step == STEP_SEND)
        assemble(work, plan);
}

void *trips_compute(Work *work, Mark *marks, size_t n)
{
    Plan *plan = arena_make(work->arena, Plan, 1);
    plan->review = review_compute(work);
    plan->step = plan->review.n > 0 ? STEP_REVIEW : STEP_NONE;
    for (Mark *mark = marks; mark < marks + n; mark++) {
        bool for_file = plan->step != STEP_REVIEW && str_equal(mark->key, NEXT_FILE);
        if (for_file)
            plan_file(work, plan);
        mark->unfinished = plan->step == STEP_REVIEW ||
                           (for_file && (plan->step == STEP_CLOSE || plan->step == STEP_RENDER));
    }
    return plan;
}

void trips_publish(Work *work, const void *data)
{
    const Plan *plan = data;
    if (plan->step == STEP_REVIEW)
        review_publish(work, &plan->review);
    else if (plan->step == STEP_CLOSE)
        db_exec(work->tx, "UPDATE trip_flows SET closed = open, open = open + 1 WHERE flow = :flow",
                work->flow);
    else if (plan->step == STEP_SEND)
        send_file(work, plan);
    for (size_t i = 0; i < plan->page.n; i++)
        save_rendered(work, plan->round, &plan->page.items[i]);
}
