/* A change is first drafted, which alters nothing, and then made, unless the draft shows it to be too old. */
#include "flow/trips/rules/revise.h"

#include "engine/flow.h"

static const ProblemDef ON_TWO_TRIPS = {"order-on-two-trips", "Name it on one trip only.", .warning = true};
static const ProblemDef PLACED_SINCE = {"order-placed-since", .warning = true};
static const ProblemDef HEADED_SINCE = {"heading-changed-since", .warning = true};
static const ProblemDef NO_SUCH_TRIP = {"no-such-trip", "Send the trip, and then retry this."};
static const ProblemDef NO_SUCH_ORDER = {"no-such-order", "Name the trip that it is on, or discard this."};

/* What an order is to become. */
typedef struct {
    Placing *placing;
    PlacingState next;
} OrderDraft;

typedef struct {
    Board *board;
    const TripChange *change;
    Message *message;
    int64_t rank;
    bool is_edit;

    Trip *trip;
    Trip next; /* What the trip is to become, but for its orders. */
    GArray *drafts;
    bool is_news; /* It says something else of this trip than files last said. */
    ReviseResult revised;
} ChangeDraft;

static Place place_of(const ChangeDraft *self, int64_t line, const char *field, const char *value)
{
    return (Place){.file = self->message->file, .line = line, .field = field, .value = str_of(value)};
}

/* Applies those columns of `said` to `row`, and to what files last said of it. */
static void revise_cells(ChangeDraft *self, TripRow *row, TripRow *filed, const TripRow *said,
                         TripColumnSet columns)
{
    for (size_t c = 0; c < N_COLUMNS; c++) {
        if (!(columns & COLUMN_BIT(c)))
            continue;
        const TripColumn *column = &trip_columns[c];
        const char *former = *row_cell(row, column), *value = *row_cell(said, column);
        RevisedField field = {.value = str_of(former), .filed = str_of(*row_cell(filed, column))};
        if (revision_apply(&field, str_of(value), self->message) == REVISION_OVERRULED)
            revision_warn_overruled(self->message, place_of(self, said->order.line, column->name, value),
                                    str_of(former));
        *row_cell(row, column) = field.value.p;
        *row_cell(filed, column) = field.filed.p;
    }
}

/* Drafting orders */

static void add_draft(ChangeDraft *self, Placing *placing, const PlacingState *next)
{
    OrderDraft draft = {.placing = placing, .next = *next};
    g_array_append_val(self->drafts, draft);
    placing->named_in = self->board->n_changes;
}

static void leave_order_alone(ChangeDraft *self, const Placing *placing, int64_t line)
{
    Arena *arena = self->board->arena;
    const char *oms_ref = placing->now.order.oms_ref;
    problem_add(&self->message->problems, &PLACED_SINCE, place_of(self, line, "oms_ref", oms_ref),
                "A later change to this order stands.");
    list_add(arena, &self->revised.left_alone, str_of(arena_printf(arena, "order %s", oms_ref)));
}

/* Gives `next` the order's fields. Returns whether a file has changed any. */
static bool revise_order(ChangeDraft *self, PlacingState *next, const Order *said)
{
    TripRow row = {.order = next->order}, filed = {.order = next->filed}, before = filed;
    TripColumnSet columns = trip_columns_in(PART_ORDER) & ~self->change->omitted;
    bool is_here = next->trip == self->trip, was_filed_here = next->filed_on == self->trip;
    if (!self->is_edit && (columns & COLUMN_BIT(COLUMN_STOP))) {
        if (!was_filed_here) {
            /* On a new trip even the same stop is news, and it replaces only a correction that was made
             * there. */
            filed.order.stop = "";
            row.order.stop = is_here ? row.order.stop : said->stop;
        } else if (next->trip && !is_here) {
            /* It stays on the trip that an operator chose, and so at its stop there. */
            filed.order.stop = said->stop;
            columns &= ~COLUMN_BIT(COLUMN_STOP);
        }
    }
    revise_cells(self, &row, &filed, &(TripRow){.order = *said}, columns);
    next->order = row.order;
    next->order.line = said->line;
    next->filed = filed.order;
    return !rows_agree(&before, &filed, PART_ORDER);
}

static void warn_of_move(ChangeDraft *self, const PlacingState *now, const Order *said)
{
    const char *from = now->trip->heading.trip_id;
    if (!self->is_edit && now->trip != now->filed_on)
        revision_warn_overruled(self->message,
                                place_of(self, said->line, "trip_id", self->change->heading.trip_id),
                                str_of(from));
    else if (now->rank == self->rank)
        problem_add(&self->message->problems, &ON_TWO_TRIPS,
                    place_of(self, said->line, "oms_ref", said->oms_ref),
                    "The sheet also has it on %s, which loses it.", from);
}

static bool belongs_to_later_trip(const ChangeDraft *self, const Placing *placing)
{
    const Strs *named_later = &self->change->named_later;
    if (!placing->now.filed_on || placing->now.filed_on == self->trip)
        return false;
    for (size_t i = 0; i < named_later->n; i++)
        if (str_is(named_later->items[i], placing->key))
            return true;
    return false;
}

static void draft_named(ChangeDraft *self, const Order *said)
{
    Placing *placing = board_placing_in(self->board, self->change, said->oms_ref);
    const PlacingState *now = &placing->now;
    placing->named_in = self->board->n_changes;
    if (belongs_to_later_trip(self, placing)) {
        problem_add(&self->message->problems, &ON_TWO_TRIPS,
                    place_of(self, said->line, "oms_ref", said->oms_ref),
                    "The sheet also has it on a later trip, so this row does not count.");
        return;
    }
    if (now->rank > self->rank) {
        if (now->trip != self->trip ||
            !rows_agree(&(TripRow){.order = now->order}, &(TripRow){.order = *said}, PART_ORDER))
            leave_order_alone(self, placing, said->line);
        return;
    }

    PlacingState next = *now;
    bool has_new_fields = revise_order(self, &next, said);
    bool has_new_trip = !self->is_edit && now->filed_on != self->trip;
    self->is_news |= has_new_fields || has_new_trip;
    next.rank = self->rank;
    if (!self->is_edit)
        next.filed_on = self->trip;
    if (self->is_edit || has_new_trip || (has_new_fields && !now->trip)) {
        if (now->trip && now->trip != self->trip)
            warn_of_move(self, now, said);
        if (!self->is_edit && !now->trip && (now->filed_on || now->mark == PLACING_REMOVED))
            list_add(self->board->arena, &self->revised.orders_returned, str_of(said->oms_ref));
        if (now->trip != self->trip || has_new_trip)
            next.mark = PLACING_PLAIN;
        next.trip = self->trip;
    }
    if (next.trip != self->trip && (next.trip || next.mark == PLACING_REMOVED))
        list_add(self->board->arena, &self->revised.kept_off, str_of(said->oms_ref));
    add_draft(self, placing, &next);
}

static void warn_of_undone_move(ChangeDraft *self, const PlacingState *now)
{
    const char *field = arena_printf(self->board->arena, "the trip of order %s", now->order.oms_ref);
    revision_warn_overruled(self->message, place_of(self, self->change->line, field, NULL),
                            str_of(now->trip->heading.trip_id));
}

/* Takes the order off whatever trip it is on. */
static PlacingState taken_off(ChangeDraft *self, const Placing *placing)
{
    PlacingState next = placing->now;
    if (!self->is_edit && next.trip && next.trip != next.filed_on)
        warn_of_undone_move(self, &placing->now);
    if (next.trip)
        next.mark = PLACING_PLAIN;
    next.trip = NULL;
    if (!self->is_edit) {
        next.filed_on = NULL;
        self->is_news = true;
    } else if (self->change->kind != CHANGE_DELETE) {
        next.mark = PLACING_REMOVED;
        next.rank = self->rank;
    }
    return next;
}

/* For an order of the trip, or one that files had on it, that the whole trip no longer names. */
static void draft_unnamed(ChangeDraft *self, Placing *placing)
{
    const PlacingState *now = &placing->now;
    bool deletes = self->change->kind == CHANGE_DELETE;
    bool is_here = now->trip == self->trip;
    bool is_added = !self->is_edit && now->filed_on != self->trip && now->mark != PLACING_DISOWNED;
    /* The files of one archive share a rank, and yet each gives all of a trip. */
    bool is_own_file = message_is_of_own_file(self->message);
    bool is_of_same_sheet = self->change->from_sheet && now->rank == self->rank && !is_own_file;
    if (placing->named_in == self->board->n_changes || (!deletes && (is_added || is_of_same_sheet)))
        return;
    if (now->rank > self->rank) {
        if (now->trip)
            leave_order_alone(self, placing, self->change->line);
        placing->named_in = self->board->n_changes;
        return;
    }

    PlacingState next = *now;
    if (!self->is_edit && now->filed_on && now->filed_on != self->trip) {
        warn_of_undone_move(self, now);
        next.trip = trip_exists(now->filed_on) ? now->filed_on : NULL;
        next.order.stop = now->filed.stop;
    } else if (is_here || !now->trip || now->trip->rank == self->rank) {
        next = taken_off(self, placing);
    } else {
        next.filed_on = NULL;
        next.mark = PLACING_DISOWNED;
        self->is_news = true;
    }
    add_draft(self, placing, &next);
}

static void draft_all_unnamed(ChangeDraft *self)
{
    for (GList *link = self->trip->orders.head; link; link = link->next)
        draft_unnamed(self, link->data);
    for (GList *link = self->trip->filed_orders.head; link && !self->is_edit; link = link->next)
        draft_unnamed(self, link->data);
}

/* Drafting the trip */

static void draft_heading(ChangeDraft *self)
{
    const TripChange *change = self->change;
    Trip *next = &self->next;
    TripRow row = {.heading = next->heading}, said = {.heading = change->heading, .order.line = change->line};
    if (next->heading_rank > self->rank) {
        if (rows_agree(&row, &said, PART_HEADING))
            return;
        problem_add(&self->message->problems, &HEADED_SINCE, (Place){self->message->file, change->line},
                    "A later change to the trip's depot and departure stands.");
        list_add(self->board->arena, &self->revised.left_alone, STR("the trip's heading"));
        return;
    }
    revise_cells(self, &row, &next->filed, &said, trip_columns_in(PART_HEADING));
    self->is_news |= !rows_agree(&next->filed, &self->trip->filed, PART_HEADING);
    next->heading = row.heading;
    next->heading_rank = self->rank;
    next->line = change->line;
}

/* Puts back the orders that went with the trip when an operator deleted it. */
static void draft_return(ChangeDraft *self)
{
    for (GList *link = self->trip->filed_orders.head; link; link = link->next) {
        Placing *placing = link->data;
        if (placing->named_in != self->board->n_changes && placing->now.rank <= self->rank)
            add_draft(self, placing, &placing->now);
    }
    for (size_t i = 0; i < self->drafts->len; i++) {
        PlacingState *next = &g_array_index(self->drafts, OrderDraft, i).next;
        if (!next->trip && next->filed_on == self->trip && next->mark != PLACING_REMOVED)
            next->trip = self->trip;
    }
    self->revised.trip_returned = true;
    revision_warn_overruled(self->message, place_of(self, self->change->line, "deleted", "N"), STR("Y"));
}

/* For a change that gives the trip, once all else in it is drafted. */
static void draft_existence(ChangeDraft *self)
{
    const Trip *trip = self->trip;
    if (!self->is_edit) {
        self->is_news |= !g_str_equal(trip->filed.deleted, "N");
        self->next.filed.deleted = "N";
    }
    if (!self->is_edit && !self->is_news)
        return;
    if (!self->is_edit && trip->deleted && !row_deletes(&trip->filed))
        draft_return(self);
    self->next.deleted = false;
}

static void draft_deletion(ChangeDraft *self)
{
    const Trip *trip = self->trip;
    Trip *next = &self->next;
    next->rank = next->heading_rank = self->rank;
    if (!self->is_edit && row_deletes(&trip->filed))
        return;
    if (!trip->known) {
        next->heading = self->change->heading;
        next->heading.depart = "";
    }
    next->deleted = true;
    next->line = self->change->line;
    draft_all_unnamed(self);
    if (self->is_edit)
        return;

    /* Operators' corrections end with the trip, so that a later one of its name starts afresh. */
    if (trip_exists(trip) && !*trip->filed.deleted)
        revision_warn_overruled(self->message, place_of(self, self->change->line, "deleted", "Y"), STR("N"));
    next->filed.heading = next->heading;
    next->filed.deleted = "Y";
    self->is_news = true;
}

/* A whole trip still has something to say where later arrivals set only parts of it. */
static bool is_outdated(const ChangeDraft *self)
{
    const Trip *trip = self->trip;
    TripChangeKind kind = self->change->kind;
    int64_t latest = kind == CHANGE_TRIP ? trip->rank : trip->heading_rank;
    for (const GList *link = trip->orders.head; link && kind == CHANGE_DELETE; link = link->next)
        latest = MAX(latest, ((const Placing *)link->data)->now.rank);
    return latest > self->rank;
}

static ReviseEffect outdated(ChangeDraft *self, const char *what, const char *name)
{
    Arena *arena = self->board->arena;
    list_add(arena, &self->revised.left_alone, str_of(arena_printf(arena, "%s %s", what, name)));
    return CHANGE_OUTDATED;
}

static ReviseEffect draft_trip(ChangeDraft *self)
{
    const TripChange *change = self->change;
    if (is_outdated(self))
        return outdated(self, "trip", change->heading.trip_id);
    self->next.heading.schedule = change->heading.schedule;
    self->next.heading.trip_id = change->heading.trip_id;
    if (change->kind == CHANGE_DELETE) {
        draft_deletion(self);
        return CHANGE_MADE;
    }

    draft_heading(self);
    if (change->kind == CHANGE_TRIP) {
        self->next.rank = self->rank;
        for (size_t i = 0; i < change->orders.n; i++)
            draft_named(self, &change->orders.items[i]);
        draft_all_unnamed(self);
    }
    draft_existence(self);
    return CHANGE_MADE;
}

/* Drafting a change to one order */

static ReviseEffect refuse_for_no_trip(ChangeDraft *self)
{
    const TripHeading *heading = &self->change->heading;
    problem_add(&self->message->problems, &NO_SUCH_TRIP, place_of(self, 0, "trip_id", heading->trip_id),
                "Schedule %s has no such trip for the order to go on.", heading->schedule);
    return CHANGE_REFUSED;
}

static ReviseEffect draft_put(ChangeDraft *self, const Placing *placing)
{
    const TripChange *change = self->change;
    bool is_new = !*placing->now.order.oms_ref;
    if (is_new && !change_check_new_order(change, self->message->file, &self->message->problems))
        return CHANGE_REFUSED;
    draft_named(self, &change->orders.items[0]);
    if (!trip_exists(self->trip) && (self->is_edit || self->is_news))
        return refuse_for_no_trip(self);
    return CHANGE_MADE;
}

static ReviseEffect draft_removal(ChangeDraft *self, Placing *placing)
{
    const PlacingState *now = &placing->now;
    bool is_repeat = !self->is_edit && *now->filed.oms_ref && !now->filed_on;
    bool is_here = now->trip == self->trip || (!self->is_edit && now->filed_on == self->trip);
    if (!self->trip->known)
        return refuse_for_no_trip(self);
    if (!is_repeat && !is_here && (now->trip || !*now->order.oms_ref)) {
        problem_add(&self->message->problems, &NO_SUCH_ORDER,
                    place_of(self, 0, "oms_ref", self->change->orders.items[0].oms_ref),
                    "The order is not on trip %s.", self->change->heading.trip_id);
        return CHANGE_REFUSED;
    }

    PlacingState next = is_here && !is_repeat ? taken_off(self, placing) : *now;
    next.rank = self->rank;
    if (!self->is_edit)
        next.filed.oms_ref = next.order.oms_ref;
    add_draft(self, placing, &next);
    return CHANGE_MADE;
}

static ReviseEffect draft_order(ChangeDraft *self)
{
    const char *oms_ref = self->change->orders.items[0].oms_ref;
    Placing *placing = board_placing_in(self->board, self->change, oms_ref);
    bool is_replay = placing->now.rank == self->rank;
    bool trip_is_later = self->trip->rank > self->rank;
    if (placing->now.rank > self->rank || (trip_is_later && (is_replay || self->trip->deleted)))
        return outdated(self, "order", oms_ref);
    return self->change->kind == CHANGE_PUT_ORDER ? draft_put(self, placing) : draft_removal(self, placing);
}

/* Making the change */

static void add_once(Trips *trips, Trip *trip, Arena *arena)
{
    for (size_t i = 0; i < trips->n; i++)
        if (trips->items[i] == trip)
            return;
    list_add(arena, trips, trip);
}

/* The trips in which the draft alters anything, the change's own first. */
static Trips altered_trips(const ChangeDraft *self)
{
    Arena *arena = self->board->arena;
    Trips trips = {0};
    if (self->is_news)
        list_add(arena, &trips, self->trip);
    for (size_t i = 0; i < self->drafts->len; i++) {
        const OrderDraft *draft = &g_array_index(self->drafts, OrderDraft, i);
        const PlacingState *now = &draft->placing->now;
        if (now->trip && now->trip != self->trip &&
            (now->trip != draft->next.trip ||
             !rows_agree(&(TripRow){.order = now->order}, &(TripRow){.order = draft->next.order},
                         PART_ORDER)))
            add_once(&trips, now->trip, arena);
    }
    return trips;
}

static bool refuse_older(ChangeDraft *self, const Trips *altered)
{
    for (size_t i = 0; i < altered->n; i++) {
        const Trip *trip = altered->items[i];
        if (*trip->file_times &&
            revision_refuse_older(trip->file_times, self->message,
                                  arena_printf(self->board->arena, "trip %s", trip->key)))
            return true;
    }
    return false;
}

/* A trip that an operator has deleted has changed if files have moved one of its orders, whichever of the two
 * trips a sheet gives first. */
static void note_filed_loss(ChangeDraft *self, Trip *trip)
{
    if (!trip || trip == self->trip || !trip->deleted || row_deletes(&trip->filed))
        return;
    trip->filed.deleted = "";
    board_touch(self->board, trip, false, self->message);
}

static void make_order(ChangeDraft *self, const OrderDraft *draft)
{
    Arena *arena = self->board->arena;
    Placing *placing = draft->placing;
    Trip *from = placing->now.trip, *to = draft->next.trip;
    if (from && from != self->trip)
        board_touch(self->board, from, false, self->message);
    if (to && to != self->trip)
        board_touch(self->board, to, false, self->message);
    if (placing->now.filed_on != draft->next.filed_on)
        note_filed_loss(self, placing->now.filed_on);

    if (from && from != to && to != self->trip)
        list_add(arena, &self->revised.dropped, str_of(placing->now.order.oms_ref));
    else if (from && from != to)
        add_once(&self->revised.losers, from, arena);
    if (!placing->changed)
        list_add(arena, &self->board->changed, placing);
    placing->changed = true;
    placing_set(placing, &draft->next);
}

static void make(ChangeDraft *self, const Trips *altered)
{
    *self->trip = self->next;
    self->trip->known = true;
    board_touch(self->board, self->trip, true, self->message);
    for (size_t i = 0; i < self->drafts->len; i++)
        make_order(self, &g_array_index(self->drafts, OrderDraft, i));
    for (size_t i = 0; i < altered->n; i++)
        altered->items[i]->file_times =
            revision_file_times(altered->items[i]->file_times, self->message, self->board->arena);
}

/* Takes back the warnings from `first` on, which tell of a change that has not been made. */
static void keep_only_errors(Problems *problems, size_t first)
{
    size_t n = first;
    for (size_t i = first; i < problems->n; i++)
        if (!problems->items[i].warning)
            problems->items[n++] = problems->items[i];
    problems->n = n;
}

ReviseResult revise_board(Board *board, const TripChange *change, Message *message)
{
    g_autoptr(GArray) drafts = g_array_new(false, false, sizeof(OrderDraft));
    Trip *trip = board_trip(board, change->trip);
    ChangeDraft self = {.board = board,
                        .change = change,
                        .message = message,
                        .rank = message->origin.rank,
                        .is_edit = message_is_edit(message),
                        .trip = trip,
                        .next = *trip,
                        .drafts = drafts};
    size_t n_problems = message->problems.n;
    board->n_changes++;

    ReviseEffect effect = change_is_of_order(change) ? draft_order(&self) : draft_trip(&self);
    Trips altered = altered_trips(&self);
    if (effect == CHANGE_REFUSED || (!self.is_edit && refuse_older(&self, &altered))) {
        keep_only_errors(&message->problems, n_problems);
        return (ReviseResult){.effect = CHANGE_REFUSED};
    }
    if (effect == CHANGE_MADE)
        make(&self, &altered);
    self.revised.effect = effect == CHANGE_MADE && !self.is_edit && !self.is_news ? CHANGE_REPEATED : effect;
    return self.revised;
}
