#include "flow/ocean/rules/reports.h"

#include "format/table/table.h"

ReportFunction report_function(Str code)
{
    static const struct {
        const char *code;
        ReportFunction function;
    } known[] = {{"9", REPORT_OPENS},   {"1", REPORT_CANCELS}, {"2", REPORT_ADDS},
                 {"3", REPORT_CANCELS}, {"4", REPORT_CHANGES}, {"5", REPORT_REPLACES},
                 {"7", REPORT_REPEATS}, {"31", REPORT_REPEATS}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (str_is(code, known[i].code))
            return known[i].function;
    return REPORT_UNKNOWN_FUNCTION;
}

bool report_is_sweeping(const Report *report)
{
    return report->function == REPORT_REPLACES ||
           (report->function == REPORT_CANCELS && !fact_says_yes(report->fact->values[REPORT_CONTAINERS]));
}

/* Whether it can stand with no earlier message. */
static bool is_original(const Report *report)
{
    return report->function < REPORT_ADDS || (report->function == REPORT_ADDS && !report->has_reference);
}

/* A repeat says nothing new, whenever it is sent. With no time, a correction is taken to follow its report.
 */
static int64_t issue_of(const Report *report)
{
    if (report->function == REPORT_REPEATS)
        return 0;
    return report->issued.seconds > 0 || is_original(report) ? report->issued.seconds : INT64_MAX;
}

/* Times are in minutes, so ties are common. The sender's own numbering then tells which came first. */
static int by_issue(const void *a, const void *b)
{
    const Report *x = *(Report *const *)a, *y = *(Report *const *)b;
    const Str *first = x->fact->values, *second = y->fact->values;
    RETURN_UNLESS_EQUAL(issue_of(x), issue_of(y));
    RETURN_UNLESS_EQUAL(x->sent, y->sent);
    RETURN_UNLESS_EQUAL(first[REPORT_INTERCHANGE].n, second[REPORT_INTERCHANGE].n);
    RETURN_UNLESS_EQUAL(str_compare(first[REPORT_INTERCHANGE], second[REPORT_INTERCHANGE]), 0);
    RETURN_UNLESS_EQUAL(cell_count(first[REPORT_POSITION]), cell_count(second[REPORT_POSITION]));
    RETURN_UNLESS_EQUAL(x->function, y->function);
    RETURN_UNLESS_EQUAL(str_compare(first[REPORT_ID], second[REPORT_ID]), 0);
    return g_strcmp0(x->fact->source->partner, y->fact->source->partner);
}

/* The latest message that has each of a sender's numbers, as its own or as its reference. */
typedef struct {
    GHashTable *by_number, *by_number_and_voyage;
    bool is_by_partner;
    Arena *arena;
} Index;

static Index index_new(bool is_by_partner, Arena *arena)
{
    return (Index){.by_number = arena_table(arena),
                   .by_number_and_voyage = arena_table(arena),
                   .is_by_partner = is_by_partner,
                   .arena = arena};
}

static const char *number_key(const Index *index, const Report *report, Str number)
{
    const char *partner = index->is_by_partner ? report->fact->source->partner : NULL;
    return arena_printf(index->arena, "%s\t%s\t%s", partner ? partner : "",
                        report->fact->values[REPORT_SENDER].p, number.p);
}

static const char *voyage_key(const Index *index, const Report *report, Str number)
{
    const Str *values = report->fact->values;
    return arena_printf(index->arena, "%s\t%s\t%s\t%s", number_key(index, report, number),
                        values[REPORT_MOVE].p, values[REPORT_VESSEL].p, values[REPORT_VOYAGE].p);
}

static void index_add(const Index *index, Report *report, Str number)
{
    if (number.n == 0)
        return;
    g_hash_table_insert(index->by_number, (void *)number_key(index, report, number), report);
    g_hash_table_insert(index->by_number_and_voyage, (void *)voyage_key(index, report, number), report);
}

/* The earlier message whose thread this one joins; or NULL. Terminals use their numbers again, so an original
 * for another voyage starts a thread of its own. But a correction may be correcting the voyage. */
static Report *predecessor_of(const Index *index, const Report *report, Str number)
{
    Report *found = g_hash_table_lookup(index->by_number_and_voyage, voyage_key(index, report, number));
    if (found)
        return found;
    found = g_hash_table_lookup(index->by_number, number_key(index, report, number));
    return found && (!is_original(report) || report_lacks_original(found)) ? found : NULL;
}

/* To restate a report that is nobody's is to claim it, but to cancel it is not. */
static bool may_correct(const Report *report, const Report *other)
{
    return !source_is_limited(report->fact->source) ||
           (other->thread->fact->source->is_nobodys && report->function != REPORT_CANCELS);
}

/* `shared` has all senders' threads whose reports have come. It is NULL where there are no partners. */
static void join_thread(const Index *index, const Index *shared, Report *report)
{
    const Str *values = report->fact->values;
    Str own = values[REPORT_NUMBER], wanted = report->has_reference ? values[REPORT_REFERENCE] : own;
    const Report *before = predecessor_of(index, report, wanted);
    if (shared && !is_original(report) && (!before || report_lacks_original(before))) {
        const Report *other = predecessor_of(shared, report, wanted);
        if (other && may_correct(report, other))
            before = other;
        else if (other)
            report->forbidden = other->thread;
    }
    report->thread = before ? before->thread : report;
    report->thread->has_original |= is_original(report);

    /* What names an addition by that one's own number is about it alone. */
    if (report->function <= REPORT_ADDS && !str_equal(own, wanted))
        report->addition = report;
    else if (before && before->addition &&
             !str_equal(wanted, before->addition->fact->values[REPORT_REFERENCE]))
        report->addition = before->addition;
    index_add(index, report, own);
    index_add(index, report, wanted);
    if (shared && !report_lacks_original(report)) {
        index_add(shared, report, own);
        index_add(shared, report, wanted);
    }
}

static const Report *earlier_of(const Report *a, const Report *b)
{
    return !a || (b && b->order < a->order) ? b : a;
}

static void find_voiders(const Reports *self)
{
    /* By the first message of a thread or an addition: the next that sweeps it. */
    g_autoptr(GHashTable) of_thread = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) of_addition = g_hash_table_new(NULL, NULL);
    for (size_t i = self->all.n; i-- > 0;) {
        Report *report = self->all.items[i];
        report->voider = earlier_of(g_hash_table_lookup(of_thread, report->thread),
                                    g_hash_table_lookup(of_addition, report->addition));
        if (report_is_sweeping(report) && report->addition)
            g_hash_table_insert(of_addition, report->addition, report);
        else if (report_is_sweeping(report))
            g_hash_table_insert(of_thread, report->thread, report);
    }
}

static Report *copy_from(Report *first, const FactSource *source)
{
    while (first && !partners_are_equal(first->fact->source->partner, source->partner))
        first = first->copy;
    return first;
}

const Report *reports_find(const Reports *self, const char *id, const FactSource *source)
{
    Report *first = g_hash_table_lookup(self->by_id, id), *own = copy_from(first, source);
    return own || source_is_limited(source) ? own : first;
}

Reports reports_load(const Ledger *ledger, Arena *arena)
{
    Reports self = {.by_id = arena_table(arena)};
    bool has_partners = false;
    EACH_FACT (fact, ledger, FACT_REPORT) {
        const Str *values = fact->values;
        Report *first = g_hash_table_lookup(self.by_id, values[REPORT_ID].p);
        Report *report = copy_from(first, fact->source);
        if (!report) {
            report = arena_make(arena, Report, 1);
            report->copy = first;
            g_hash_table_insert(self.by_id, (void *)values[REPORT_ID].p, report);
            list_add(arena, &self.all, report);
        }
        has_partners |= fact->source->partner != NULL;
        *report = (Report){.fact = fact,
                           .copy = report->copy,
                           .function = report_function(values[REPORT_FUNCTION]),
                           .has_reference = values[REPORT_REFERENCE].n > 0,
                           .issued = fact_moment(values[REPORT_ISSUED]),
                           .sent = fact_moment(values[REPORT_SENT]).seconds};
    }
    list_sort(&self.all, by_issue);

    g_autoptr(Arena) scratch = arena_new();
    Index index = index_new(true, scratch), shared = index_new(false, scratch);
    for (size_t i = 0; i < self.all.n; i++) {
        self.all.items[i]->order = i;
        join_thread(&index, has_partners ? &shared : NULL, self.all.items[i]);
    }
    find_voiders(&self);
    return self;
}
