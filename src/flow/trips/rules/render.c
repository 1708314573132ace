#include "flow/trips/rules/render.h"

static const ProblemDef UNKNOWN_CUSTOMER = {
    "unknown-customer", "If that is wrong, add it to `customers`.", .warning = true,
    .partner_advice = "Check the code. If it is right, ask us to add the customer."};
static const ProblemDef NO_CUSTOMER_HERE = {"no-customer-here", "Check the column `location` in `customers`.",
                                            .warning = true};
static const ProblemDef BLANK_REFERENCE = {"blank-reference", "Fill it in."};
const ProblemDef SAME_ORDER_NUMBER = {"same-order-number", "Change one of the references."};
static const ProblemDef NOT_ASCII = {"not-ascii", "Write it without accents or other scripts."};
static const ProblemDef TOO_MANY_DROPS = {"too-many-drops"};

/* The column to mend, for each fact that is users' text. */
static const char *const sources[N_FACTS] = {
    [FACT_SCHEDULE] = "schedule",         [FACT_TRIP_ID] = "trip_id",           [FACT_DEPOT] = "owning_depot",
    [FACT_OWNER] = "unison_if_value",     [FACT_OMS_REF] = "oms_ref",           [FACT_CUSTOMER] = "customer",
    [FACT_ORDER_NUMBER] = "external_ref", [FACT_EXTERNAL_REF] = "external_ref",
};

typedef struct {
    const Renderer *renderer;
    const char *facts[N_FACTS];
    GString *text;
    GHashTable *numbered; /* The first Order of each order number. */
    Rendering result;
} Writing;

static const Customer *customer_of(const Renderer *renderer, const Order *order)
{
    return g_hash_table_lookup(renderer->customers, order->customer);
}

const char *order_left_out(const Renderer *renderer, const Order *order)
{
    const Customer *customer = customer_of(renderer, order);
    if (!customer)
        return "is not in `customers`";
    if (!*customer->owner)
        return "has no unison_if_value";
    return g_str_equal(customer->location, renderer->rules->depot) ? NULL : "is not located at this depot";
}

static Drop numbered_drop(const Renderer *renderer, const Order *order, const char *owner)
{
    const char *reference = order->external_ref;
    size_t length = MIN((size_t)g_utf8_strlen(reference, -1), renderer->rules->reference_length);
    Str kept = {reference, (size_t)(g_utf8_offset_to_pointer(reference, (glong)length) - reference)};
    return (Drop){.order = order,
                  .owner = owner,
                  .number = arena_printf(renderer->arena, "%s%.*s", owner, STR_ARG(str_trim(kept)))};
}

Drop order_drop(const Renderer *renderer, const Order *order)
{
    return numbered_drop(renderer, order, customer_of(renderer, order)->owner);
}

Edition edition_renumbered(const Renderer *renderer, const Edition *edition)
{
    Edition renumbered = {.depart = edition->depart};
    for (size_t i = 0; i < edition->drops.n; i++) {
        const Drop *drop = &edition->drops.items[i];
        list_add(renderer->arena, &renumbered.drops, numbered_drop(renderer, drop->order, drop->owner));
    }
    return renumbered;
}

static gboolean is_located_at(void *id G_GNUC_UNUSED, void *customer, void *depot)
{
    return g_str_equal(((const Customer *)customer)->location, depot);
}

/* One customer of another depot is usual. If all are, every trip of ours is empty. */
static void warn_of_locations(const Renderer *renderer, const TripChange *change, Problems *problems)
{
    const char *depot = renderer->rules->depot;
    if (change->orders.n == 0 || g_strcmp0(change->heading.owning_depot, depot) != 0)
        return;
    const Order *first = &change->orders.items[0];
    if (!order_left_out(renderer, first) ||
        g_hash_table_find(renderer->customers, is_located_at, (void *)depot))
        return;
    problem_add(problems, &NO_CUSTOMER_HERE, (Place){renderer->file, first->line},
                "No customer is located at %s, so all orders stay out of the file.", depot);
    problem_word_for_partner(
        problems,
        "None of this trip's customers is located at %s, so the warehouse gets none of its "
        "orders. If that is wrong, tell us.",
        depot);
}

void change_warn_of_customers(const Renderer *renderer, const TripChange *change, Problems *problems)
{
    warn_of_locations(renderer, change, problems);
    for (size_t i = 0; i < change->orders.n && change->kind != CHANGE_DELETE_ORDER; i++) {
        const Order *order = &change->orders.items[i];
        if (*order->customer && !customer_of(renderer, order))
            problem_add(problems, &UNKNOWN_CUSTOMER,
                        (Place){renderer->file, order->line, "customer", str_of(order->customer)},
                        "The customer is not known, so order %s stays out of the file.", order->oms_ref);
    }
}

static void write_record(Writing *self, const RecordPlan *plan, int64_t line)
{
    const Renderer *renderer = self->renderer;
    Problems *problems = &self->result.problems;
    const RecordType *type = plan->type;
    Str *values = arena_make(renderer->arena, Str, type->n_fields);
    values[0] = str_of(type->name);
    for (size_t i = 1; i < type->n_fields; i++) {
        const char *fact = self->facts[plan->facts[i]];
        values[i] = fact && *fact ? str_of(fact) : type->fields[i].fallback;
        if (!fact || g_str_is_ascii(fact))
            continue;
        problem_add(problems, &NOT_ASCII, (Place){renderer->file, line, sources[plan->facts[i]]},
                    "It gives the %s \"%s\", and the warehouse's file takes only ASCII.",
                    type->fields[i].name, fact);
        return;
    }
    writer_add(&renderer->rules->writer, &(Record){type, values, line}, self->text, renderer->file, problems);
}

static Writing start_trip(const Renderer *renderer, const Trip *trip, const char *depart)
{
    Arena *arena = renderer->arena;
    const char *day = depart, *time = depart + strlen("2027-01-12T");
    Writing self = {
        renderer,
        {
            [FACT_SCHEDULE] = trip->heading.schedule,
            [FACT_TRIP_ID] = trip->heading.trip_id,
            [FACT_DEPOT] = renderer->rules->depot,
            [FACT_DEPART] = depart,
            [FACT_DEPART_DATE] = arena_printf(arena, "%.4s%.2s%.2s", day, day + 5, day + 8),
            [FACT_DEPART_TIME] = arena_printf(arena, "%.2s%.2s", time, time + 3),
        },
        g_string_new(NULL),
        g_hash_table_new(g_str_hash, g_str_equal),
        .result.problems.arena = arena,
    };
    write_record(&self, &renderer->rules->trip_record, trip->line);
    return self;
}

static Rendering end_trip(Writing *self)
{
    if (self->result.problems.errors == 0)
        self->result.text = arena_copy(self->renderer->arena, str_of_string(self->text));
    g_string_free(self->text, true);
    g_hash_table_unref(self->numbered);
    return self->result;
}

static bool check_number(Writing *self, const Order *order, const char *number)
{
    Problems *problems = &self->result.problems;
    Place place = {self->renderer->file, order->line, "external_ref", str_of(order->external_ref)};
    const Order *other = g_hash_table_lookup(self->numbered, number);
    size_t errors = problems->errors;
    if (!*order->external_ref)
        problem_add(problems, &BLANK_REFERENCE, place, "Order %s has no reference to make its number from.",
                    order->oms_ref);
    else if (!other)
        g_hash_table_insert(self->numbered, (void *)number, (void *)order);
    else if (!g_str_equal(other->external_ref, order->external_ref))
        problem_add(problems, &SAME_ORDER_NUMBER, place,
                    "Orders %s and %s (\"%s\") would both be %s at the warehouse.", order->oms_ref,
                    other->oms_ref, other->external_ref, number);
    return problems->errors == errors;
}

/* Returns false if no further order can have a drop sequence. */
static bool write_order(Writing *self, const Drop *drop, size_t count)
{
    const Order *order = drop->order;
    const Renderer *renderer = self->renderer;
    const TripRules *rules = renderer->rules;
    Arena *arena = renderer->arena;
    bool by_stop = rules->drop_sequence == DROPS_BY_STOP;
    const char *sequence = arena_printf(arena, "%0*zu", rules->drop_digits,
                                        by_stop ? (size_t)g_ascii_strtoull(order->stop, NULL, 10) : count);
    if ((int)strlen(sequence) > rules->drop_digits) {
        problem_add(&self->result.problems, &TOO_MANY_DROPS,
                    (Place){renderer->file, order->line, "stop", str_of(order->stop)},
                    "Order %s would have drop sequence %s, and the file has room for %d digits. %s",
                    order->oms_ref, sequence, rules->drop_digits,
                    by_stop ? "Renumber the stops." : "Split the trip.");
        return false;
    }

    self->facts[FACT_OWNER] = drop->owner;
    self->facts[FACT_ORDER_NUMBER] = drop->number;
    self->facts[FACT_DROP_SEQUENCE] = sequence;
    self->facts[FACT_OMS_REF] = order->oms_ref;
    self->facts[FACT_CUSTOMER] = order->customer;
    self->facts[FACT_EXTERNAL_REF] = order->external_ref;
    if (check_number(self, order, drop->number))
        write_record(self, &rules->order_record, order->line);
    return true;
}

Rendering trip_render_edition(const Renderer *renderer, const Trip *trip, Edition edition)
{
    if (edition.drops.n == 0)
        return (Rendering){.problems.arena = renderer->arena};
    Writing writing = start_trip(renderer, trip, edition.depart);
    writing.result.edition = edition;
    for (size_t i = 0; i < edition.drops.n; i++)
        if (!write_order(&writing, &edition.drops.items[i], i + 1))
            break;
    return end_trip(&writing);
}

Edition trip_edition(const Renderer *renderer, const Trip *trip)
{
    Orders orders = {0};
    if (!trip->deleted && g_str_equal(trip->heading.owning_depot, renderer->rules->depot))
        orders = trip_orders(trip, renderer->arena);
    Edition edition = {.depart = trip->heading.depart};
    for (size_t i = 0; i < orders.n; i++)
        if (!order_left_out(renderer, orders.items[i]))
            list_add(renderer->arena, &edition.drops, order_drop(renderer, orders.items[i]));
    return edition;
}

Rendering trip_render(const Renderer *renderer, const Trip *trip)
{
    return trip_render_edition(renderer, trip, trip_edition(renderer, trip));
}

Rendering trip_render_empty(const Renderer *renderer, const Trip *trip, const char *now)
{
    Writing writing = start_trip(renderer, trip, now);
    return end_trip(&writing);
}
