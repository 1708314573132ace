/* The job: closes a round of control records, renders it, and sends it as a file. */
#include "flow/trips/hub/alerts.h"
#include "flow/trips/hub/cases.h"
#include "flow/trips/hub/files.h"
#include "flow/trips/hub/records.h"
#include "flow/trips/hub/review.h"
#include "flow/trips/hub/stored.h"
#include "flow/trips/hub/turns.h"
#include "flow/trips/rules/lineup.h"

enum { RECORDS_A_PAGE = 1000 };

typedef struct {
    int64_t record;
    bool again;
    Str objections, displaces; /* These and `excuse` are what closing the round left on the record. */
    const char *excuse;
    Trip *trip;

    RecordOutcome outcome;
    Str view;
    Edition before;  /* What the warehouse has had. */
    Rendering entry; /* What the file says, if it has any text. */
    LineupHolding holding;
    Problems failure;
} Rendered;

typedef struct {
    enum { STEP_NONE, STEP_REVIEW, STEP_SETTLE, STEP_CLOSE, STEP_RENDER, STEP_SEND } step;
    int64_t round;
    Review review;
    Turns turns;
    LIST_OF(Rendered) page;
    RoundFiles files;
    Strs expired_alerts;
} Plan;

/* Rendering a page */

/* For a trip that fails: its last edition without the orders that it has lost, if it has lost any. */
static Rendering render_remainder(const Renderer *renderer, const char *now, const Rendered *self)
{
    Edition remaining = edition_remaining(&self->before, self->trip, renderer->arena);
    if (remaining.drops.n == self->before.drops.n)
        return (Rendering){0};
    if (remaining.drops.n == 0)
        return trip_render_empty(renderer, self->trip, now);
    return trip_render_edition(renderer, self->trip, remaining);
}

static void render_one(const Renderer *renderer, const char *now, Rendered *self)
{
    Arena *arena = renderer->arena;
    const StoredSending *sending = stored_sending(self->trip, arena);
    Rendering rendering = trip_render(renderer, self->trip);
    self->before = edition_unpack(sending->sent, arena);
    self->view = stored_view_of(renderer, self->trip, &rendering);
    if (self->view.n == 0 && (sending->sent.n > 0 || (self->again && sending->ever_sent)))
        rendering = trip_render_empty(renderer, self->trip, now);

    self->failure = rendering.problems;
    if (self->objections.n > 0)
        problems_from_json(&self->failure, self->objections);
    if (self->failure.errors > 0) {
        self->outcome = OUTCOME_FAILED;
        self->view = VIEW_FAILING;
        self->entry = render_remainder(renderer, now, self);
    } else if (self->excuse || rendering.text.n == 0) {
        self->outcome = OUTCOME_NOTHING_TO_SEND;
    } else {
        self->outcome = OUTCOME_IN_FILE;
        self->entry = rendering;
    }

    Str had = edition_names(&self->before, self->trip, arena);
    if (self->displaces.n > 0)
        had = str_of(arena_printf(arena, "%.*s%.*s", STR_ARG(had), STR_ARG(self->displaces)));
    self->holding = lineup_holding(had, edition_names(&self->entry.edition, self->trip, arena), arena);
}

static void render_page(Work *work, Plan *plan)
{
    Rows rows = db_query(work->tx,
                         "SELECT id, again, objections, displaces, cause, trip FROM trip_records WHERE flow "
                         "= :flow AND outcome = 0 "
                         "AND round = :round ORDER BY outcome, round, id LIMIT :n",
                         work->flow, plan->round, PARAM(n, RECORDS_A_PAGE));
    if (rows.n == 0)
        return;
    Board board = board_new(work->arena);
    Strs keys = {0};
    Rendered row = {0};
    for (const char *key;
         rows_next(&rows, &row.record, &row.again, &row.objections, &row.displaces, &row.excuse, &key);) {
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

static const char *cause_of(const Rendered *self, Arena *arena)
{
    if (self->outcome == OUTCOME_FAILED)
        return problems_cause(&self->failure, arena);
    if (self->outcome == OUTCOME_NOTHING_TO_SEND)
        return self->excuse ? self->excuse : NO_ORDERS_TO_SEND;
    return NULL;
}

static void save_rendered(Work *work, int64_t round, const Rendered *self)
{
    const Trip *trip = self->trip;
    const StoredSending *sending = trip->extra;
    bool failed = self->outcome == OUTCOME_FAILED, is_in_file = self->entry.text.n > 0;
    db_exec(
        work->tx,
        "UPDATE trip_records SET outcome = :outcome, cause = :cause, trimmed = :trimmed, objections = NULL, "
        "displaces = NULL WHERE flow = :flow AND round = :round AND id = :id",
        (int)self->outcome, PARAM(cause, cause_of(self, work->arena)), PARAM(trimmed, failed && is_in_file),
        work->flow, round, PARAM(id, self->record));
    db_exec(work->tx,
            "UPDATE trips SET view = :view, ever_sent = :ever_sent, failed = :failed "
            "WHERE flow = :flow AND key = :key",
            self->view, PARAM(ever_sent, sending->ever_sent || is_in_file), failed, work->flow, trip->key);
    if (is_in_file) {
        stored_save_sent(work, trip, &self->before, &self->entry.edition);
        db_exec(work->tx, "INSERT INTO trip_entries VALUES (:flow, :id, :message, :text, :lost, :has, :had)",
                work->flow, PARAM(id, self->record), trip->message, self->entry.text, self->holding.lost,
                self->holding.has, PARAM(had, sending->sent));
    }
    if (failed)
        cases_open(work, trip, str_of(trip->key), &self->failure);
    else if (sending->failed)
        work_close_case(work, str_of(trip->key), "The trip no longer fails");
}

/* The steps */

static void plan_file(Work *work, Plan *plan)
{
    if (!work_may_take_number(work))
        return;
    plan->round = records_rounds(work).closed;
    if (!plan->round) {
        if (!trips_settings(work)->enabled)
            return;
        plan->turns = turns_compute(work);
        plan->step = plan->turns.any_record ? STEP_CLOSE : STEP_SETTLE;
        return;
    }
    render_page(work, plan);
    plan->step = plan->page.n > 0 ? STEP_RENDER : STEP_SEND;
    if (plan->step == STEP_SEND)
        plan->files = files_compute(work, plan->round);
}

static bool asks_for_file(const Mark *mark)
{
    return str_equal(mark->key, NEXT_FILE) || str_equal(mark->key, WAITING_TRIPS);
}

void *trips_compute(Work *work, Mark *marks, size_t n)
{
    Plan *plan = arena_make(work->arena, Plan, 1);
    bool is_file_due = false;
    for (const Mark *mark = marks; mark < marks + n; mark++) {
        is_file_due |= asks_for_file(mark);
        if (alerts_expire_at(mark->key))
            list_add(work->arena, &plan->expired_alerts, mark->key);
    }

    plan->review = review_compute(work);
    if (plan->review.n > 0)
        plan->step = STEP_REVIEW;
    else if (is_file_due)
        plan_file(work, plan);
    bool is_file_begun = plan->step == STEP_CLOSE || plan->step == STEP_RENDER;
    for (Mark *mark = marks; mark < marks + n; mark++)
        mark->unfinished = plan->step == STEP_REVIEW || (is_file_begun && asks_for_file(mark));
    return plan;
}

static void end_round(Work *work)
{
    db_exec(work->tx, "UPDATE trip_flows SET closed = 0 WHERE flow = :flow", work->flow);
    if (records_are_waiting(work))
        trips_ask_for_file(work);
    turns_remind(work);
}

void trips_publish(Work *work, const void *data)
{
    const Plan *plan = data;
    for (size_t i = 0; i < plan->expired_alerts.n; i++)
        work_end_alert(work, plan->expired_alerts.items[i].p);
    switch (plan->step) {
    case STEP_NONE:
        break;
    case STEP_REVIEW:
        review_publish(work, &plan->review);
        break;
    case STEP_SETTLE:
        turns_publish(work, &plan->turns);
        turns_remind(work);
        break;
    case STEP_CLOSE:
        turns_publish(work, &plan->turns);
        db_exec(work->tx, "UPDATE trip_flows SET closed = open, open = open + 1 WHERE flow = :flow",
                work->flow);
        break;
    case STEP_RENDER:
        for (size_t i = 0; i < plan->page.n; i++)
            save_rendered(work, plan->round, &plan->page.items[i]);
        break;
    case STEP_SEND:
        if (files_publish(work, &plan->files))
            end_round(work);
        break;
    }
}
