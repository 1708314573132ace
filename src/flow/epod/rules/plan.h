/* What the office asks of a driver: a load, or any record in one. */
#pragma once

#include "base/problem.h"

typedef enum { LEVEL_LOAD, LEVEL_JOB, LEVEL_CONTAINER, LEVEL_PRODUCT, LEVEL_SERVICE, N_LEVELS } Level;

/* Places among a record's values. Each level's first is its key. */
enum { PLAN_KEY, LOAD_DRIVER = 1, LOAD_VEHICLE, LOAD_DATE };
enum {
    JOB_TYPE = 1,
    JOB_SEQUENCE,
    JOB_NAME,
    JOB_ADDRESS,
    JOB_INSTRUCTIONS,
    JOB_PHONE,
    JOB_WINDOW,
    MAX_VALUES
};
enum { CONTAINER_DESCRIPTION = 1, SERVICE_DESCRIPTION = 1 };
enum { PRODUCT_CODE = 1, PRODUCT_DESCRIPTION, PRODUCT_QUANTITY };

/* The container that a job's loose products sit in. */
#define LOOSE "000000000000000"

typedef struct {
    const char *member, *column, *element; /* Its name in JSON, in a sheet and in a device's XML. */
    enum { VALUE_PROSE, VALUE_NAME, VALUE_NUMBER, VALUE_DAY } form;
    bool only_if_given; /* A device gets no empty element for it. */
} PlanField;

typedef struct {
    const char *noun, *element, *list_element;
    PlanField fields[MAX_VALUES + 1]; /* Ends with {0}. */
} PlanLevel;

extern const PlanLevel plan_levels[N_LEVELS];

typedef struct Plan Plan;
struct Plan {
    Level level;
    const char *values[MAX_VALUES]; /* Never NULL. */
    int64_t stamp;                  /* When its own values last changed, or it lost a child. */
    LIST_OF(Plan *) children;       /* In the order in which they were given, which means nothing. */
    bool deleted;                   /* For a load: it is to go. */
    int64_t attempt;                /* For a job that an operator sends: which attempt is meant; or 0. */
};

Plan *plan_new(Level level, Arena *arena);

static inline const char *plan_key(const Plan *plan)
{
    return plan->values[PLAN_KEY];
}

/* NULL if there is none. */
Plan *plan_child(const Plan *plan, Level level, const char *key);

/* Adds a child, or a problem that says why it cannot be there. */
bool plan_adopt(Plan *parent, Plan *child, Place place, Problems *problems);

/* The container of a job's loose products, which is adopted if need be; or NULL. */
Plan *job_loose_products(Plan *job, Place place, Problems *problems);

/* A field that the record needs and has no value for; or NULL. */
const PlanField *plan_lacks(const Plan *plan);
void report_missing(Level level, Place place, Problems *problems);

/* A value that a layout has checked, in the one form that compares equal: 007 and 7.0 are 7. */
const char *plan_value(const PlanField *field, Str checked, Arena *arena);

/* With copies of all that is in it. */
Plan *plan_copy(const Plan *plan, Arena *arena);

bool plan_values_equal(const Plan *a, const Plan *b);

/* Whether they have the same values and children, whatever their stamps. */
bool plan_same(const Plan *a, const Plan *b);

/* Whether two jobs differ at most in their place in the order. */
bool plan_same_work(const Plan *a, const Plan *b);

/* Whether two jobs have one name and address, whatever the case, spaces and punctuation. */
bool plan_same_consignee(const Plan *a, const Plan *b);

/* Whether two lines have one code or, if they have none, one description. */
bool plan_same_product(const Plan *a, const Plan *b);

/* Whether two rows of a sheet that have these for a level's value can be about one record. */
bool plan_values_agree(Level level, size_t value, const char *a, const char *b);

/* The newest stamp in it. */
int64_t plan_last_changed(const Plan *plan);

/* Gives `stamp` to the records of `plan` that are new or differ from `before`, which may be NULL, and to the
 * others the stamps that they had. Returns whether there were any of the first. */
bool plan_restamp(Plan *plan, const Plan *before, int64_t stamp);

/* What `find` should know a load by. */
Strs plan_references(const Plan *load, Arena *arena);

/* 2027-01-12T09:30:00.000000Z */
const char *stamp_text(int64_t stamp, Arena *arena);

/* 0 for anything else. */
int64_t stamp_parse(const char *text);
