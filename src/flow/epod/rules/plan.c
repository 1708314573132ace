#include "flow/epod/rules/plan.h"

#include "base/clock.h"
#include "base/fold.h"
#include "engine/flow.h"

#include <time.h>

enum { MAX_CHILDREN = 1000 };

static const ProblemDef MISSING = {"required", "Fill it in."};
static const ProblemDef REPEATED = {"repeated-record", "Give each one once."};
static const ProblemDef WRONG_FOR_TYPE = {
    "wrong-for-type",
    "A job of type S has one service, and a job of type D or C has containers and products."};
static const ProblemDef TOO_MANY = {"too-many-records", "Split it."};

const PlanLevel plan_levels[N_LEVELS] = {
    {"load",
     "EPOD_LOAD",
     "EPOD_LOADS",
     {{"id", "load_id", "EPL_LOAD_ID", VALUE_NAME},
      {"driver", "driver", "EPL_USER_ID", VALUE_NAME},
      {"vehicle", "vehicle", "EPL_VEHICLE_ID"},
      {"date", "date", "EPL_DATE", VALUE_DAY}}},
    {"job",
     "EPOD_JOB",
     "EPOD_JOBS",
     {{"id", "job_id", "EPL_JOB_ID", VALUE_NAME},
      {"type", "type", "EPL_JOB_TYPE", VALUE_NAME},
      {"sequence", "sequence", "EPL_SEQUENCE", VALUE_NUMBER},
      {"name", "name", "EPL_NAME"},
      {"address", "address", "EPL_ADDRESS"},
      {"instructions", "instructions", "EPL_INSTRUCTIONS"},
      {"phone", "phone", "EPL_PHONE", .only_if_given = true},
      {"window", "window", "EPL_WINDOW", .only_if_given = true}}},
    {"container",
     "EPOD_CONTAINER",
     "EPOD_CONTAINERS",
     {{"id", "container_id", "EPL_CONTAINER_ID", VALUE_NAME},
      {"description", "container_description", "EPL_DESCRIPTION"}}},
    {"product",
     "EPOD_PRODUCT",
     "EPOD_PRODUCTS",
     {{"line", "line", "EPL_LINE", VALUE_NUMBER},
      {"code", "code", "EPL_PRODUCT_CODE", VALUE_NAME},
      {"description", "description", "EPL_DESCRIPTION"},
      {"quantity", "quantity", "EPL_PRODUCT_QTY_PLANNED", VALUE_NUMBER}}},
    {"service",
     "EPOD_SERVICE",
     "EPOD_SERVICES",
     {{"id", "service_id", "EPL_SERVICE_ID", VALUE_NAME}, {"description", "description", "EPL_DESCRIPTION"}}},
};

Plan *plan_new(Level level, Arena *arena)
{
    Plan *plan = arena_make(arena, Plan, 1);
    plan->level = level;
    for (size_t i = 0; i < MAX_VALUES; i++)
        plan->values[i] = "";
    return plan;
}

Plan *plan_child(const Plan *plan, Level level, const char *key)
{
    for (size_t i = plan->children.n; i-- > 0;) {
        Plan *child = plan->children.items[i];
        if (child->level == level && g_str_equal(plan_key(child), key))
            return child;
    }
    return NULL;
}

bool plan_adopt(Plan *parent, Plan *child, Place place, Problems *problems)
{
    const char *whole = plan_levels[parent->level].noun, *part = plan_levels[child->level].noun;
    bool serves = parent->level == LEVEL_JOB && g_str_equal(parent->values[JOB_TYPE], "S");
    place.value = str_of(plan_key(child));
    if (plan_child(parent, child->level, plan_key(child)))
        problem_add(problems, &REPEATED, place, "The %s %s has this %s twice.", whole, plan_key(parent),
                    part);
    else if (serves != (child->level == LEVEL_SERVICE) || (serves && parent->children.n > 0))
        problem_add(problems, &WRONG_FOR_TYPE, place, "The job %s cannot have this %s.", plan_key(parent),
                    part);
    else if (parent->children.n == MAX_CHILDREN)
        problem_add(problems, &TOO_MANY, place, "The %s %s has more than %d %ss.", whole, plan_key(parent),
                    MAX_CHILDREN, part);
    else {
        list_add(problems->arena, &parent->children, child);
        return true;
    }
    return false;
}

Plan *job_loose_products(Plan *job, Place place, Problems *problems)
{
    Plan *loose = plan_child(job, LEVEL_CONTAINER, LOOSE);
    if (loose)
        return loose;
    loose = plan_new(LEVEL_CONTAINER, problems->arena);
    loose->values[PLAN_KEY] = LOOSE;
    return plan_adopt(job, loose, place, problems) ? loose : NULL;
}

const PlanField *plan_lacks(const Plan *plan)
{
    const PlanField *fields = plan_levels[plan->level].fields;
    if (!*plan_key(plan))
        return &fields[PLAN_KEY];
    return plan->level == LEVEL_JOB && !*plan->values[JOB_TYPE] ? &fields[JOB_TYPE] : NULL;
}

void report_missing(Level level, Place place, Problems *problems)
{
    problem_add(problems, &MISSING, place, "A %s needs it.", plan_levels[level].noun);
}

const char *plan_value(const PlanField *field, Str checked, Arena *arena)
{
    if (field->form == VALUE_DAY)
        checked = str_head(checked, strlen("2027-01-12"));
    if (field->form != VALUE_NUMBER || checked.n == 0)
        return arena_copy(arena, checked).p;
    Str whole = str_cut(&checked, '.');
    while (whole.n > 0 && *whole.p == '0')
        whole = str_skip(whole, 1);
    while (checked.n > 0 && checked.p[checked.n - 1] == '0')
        checked.n--;
    return arena_printf(arena, "%s%.*s%s%.*s", whole.n > 0 ? "" : "0", STR_ARG(whole),
                        checked.n > 0 ? "." : "", STR_ARG(checked));
}

Plan *plan_copy(const Plan *plan, Arena *arena)
{
    Plan *copy = arena_make(arena, Plan, 1);
    *copy = (Plan){.level = plan->level, .stamp = plan->stamp, .deleted = plan->deleted};
    memcpy(copy->values, plan->values, sizeof plan->values);
    for (size_t i = 0; i < plan->children.n; i++) {
        Plan *child = plan_copy(plan->children.items[i], arena);
        list_add(arena, &copy->children, child);
    }
    return copy;
}

bool plan_values_equal(const Plan *a, const Plan *b)
{
    for (size_t i = 0; i < MAX_VALUES; i++)
        if (!g_str_equal(a->values[i], b->values[i]))
            return false;
    return true;
}

bool plan_same(const Plan *a, const Plan *b)
{
    if (!plan_values_equal(a, b) || a->children.n != b->children.n)
        return false;
    for (size_t i = 0; i < a->children.n; i++) {
        const Plan *child = a->children.items[i], *other = plan_child(b, child->level, plan_key(child));
        if (!other || !plan_same(child, other))
            return false;
    }
    return true;
}

bool plan_same_work(const Plan *a, const Plan *b)
{
    Plan in_same_place = *a;
    if (a->level == LEVEL_JOB)
        in_same_place.values[JOB_SEQUENCE] = b->values[JOB_SEQUENCE];
    return plan_same(&in_same_place, b);
}

static bool same_words(const char *a, const char *b, Arena *arena)
{
    return str_equal(reference_fold(str_of(name_folded(str_of(a), arena)), arena),
                     reference_fold(str_of(name_folded(str_of(b), arena)), arena));
}

bool plan_same_consignee(const Plan *a, const Plan *b)
{
    g_autoptr(Arena) arena = arena_new();
    return same_words(a->values[JOB_NAME], b->values[JOB_NAME], arena) &&
           same_words(a->values[JOB_ADDRESS], b->values[JOB_ADDRESS], arena);
}

bool plan_same_product(const Plan *a, const Plan *b)
{
    size_t value = *a->values[PRODUCT_CODE] || *b->values[PRODUCT_CODE] ? PRODUCT_CODE : PRODUCT_DESCRIPTION;
    return g_str_equal(a->values[value], b->values[value]);
}

bool plan_values_agree(Level level, size_t value, const char *a, const char *b)
{
    return !*a || !*b ||
           (level == LEVEL_LOAD && value == LOAD_DRIVER ? names_equal(a, b) : g_str_equal(a, b));
}

int64_t plan_last_changed(const Plan *plan)
{
    int64_t newest = plan->stamp;
    for (size_t i = 0; i < plan->children.n; i++) {
        int64_t stamp = plan_last_changed(plan->children.items[i]);
        newest = MAX(newest, stamp);
    }
    return newest;
}

bool plan_restamp(Plan *plan, const Plan *before, int64_t stamp)
{
    bool changed_within = false;
    size_t n_kept = 0;
    for (size_t i = 0; i < plan->children.n; i++) {
        Plan *child = plan->children.items[i];
        const Plan *was = before ? plan_child(before, child->level, plan_key(child)) : NULL;
        n_kept += was != NULL;
        changed_within |= plan_restamp(child, was, stamp);
    }
    bool changed = !before || n_kept < before->children.n || !plan_values_equal(plan, before);
    plan->stamp = changed ? stamp : before->stamp;
    return changed || changed_within;
}

Strs plan_references(const Plan *load, Arena *arena)
{
    Strs references = {0};
    for (size_t j = 0; j < load->children.n; j++) {
        const Plan *job = load->children.items[j];
        list_add(arena, &references, str_of(plan_key(job)));
        for (size_t i = 0; i < job->children.n; i++)
            if (job->children.items[i]->level == LEVEL_CONTAINER &&
                !g_str_equal(plan_key(job->children.items[i]), LOOSE))
                list_add(arena, &references, str_of(plan_key(job->children.items[i])));
    }
    return references;
}

const char *stamp_text(int64_t stamp, Arena *arena)
{
    struct tm time;
    char text[sizeof "2027-01-12T09:30:00"] = "";
    strftime(text, sizeof text, "%FT%T", gmtime_r(&(time_t){stamp / SECOND}, &time));
    return arena_printf(arena, "%s.%06dZ", text, (int)(stamp % SECOND));
}

int64_t stamp_parse(const char *text)
{
    struct tm time = {0};
    const char *fraction = strptime(text, "%Y-%m-%dT%H:%M:%S.", &time);
    if (!fraction || strspn(fraction, G_CSET_DIGITS) != 6 || !g_str_equal(fraction + 6, "Z") ||
        time.tm_year < 70)
        return 0;
    return timegm(&time) * SECOND + g_ascii_strtoll(fraction, NULL, 10);
}
