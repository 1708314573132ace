#include "flow/ocean/rules/unapplied.h"

#include "flow/ocean/rules/tables.h"

static const ProblemDef UNKNOWN_REPORT = {"unknown-reference", "It applies as soon as that report comes."};
static const ProblemDef UNKNOWN_MOVE = {"nothing-to-cancel", "It applies as soon as that move comes.",
                                        .warning = true};
static const ProblemDef NO_LEG = {"bad-pin", "Correct the pin, or wait for the leg's load.", .warning = true};
static const ProblemDef SEALED = {"older-than-seal", "They stay as they are. Correct this, or discard it."};

static int by_place(const void *a, const void *b)
{
    const Unapplied *x = a, *y = b;
    RETURN_UNLESS_EQUAL(strcmp(x->fact->source->file, y->fact->source->file), 0);
    RETURN_UNLESS_EQUAL(fact_line(x->fact), fact_line(y->fact));
    RETURN_UNLESS_EQUAL((uintptr_t)x->fact, (uintptr_t)y->fact);
    RETURN_UNLESS_EQUAL(x->cause, y->cause);
    RETURN_UNLESS_EQUAL(x->container, y->container);
    return 0;
}

void unapplied_settle(UnappliedList *list)
{
    list_sort(list, by_place);
    size_t kept = 0;
    for (size_t i = 0; i < list->n; i++)
        if (kept == 0 || list->items[kept - 1].fact != list->items[i].fact)
            list->items[kept++] = list->items[i];
    list->n = kept;
}

void unapplied_report(const Unapplied *self, Problems *problems)
{
    const Fact *fact = self->fact;
    const Str *values = fact->values;
    char number[MAX_CONTAINER], seal[DATE_TEXT_ROOM];
    Place place = {fact->source->file, fact_line(fact)};
    bool takes_pin_out = fact->kind == FACT_PIN && values[PIN_CALL].n == 0;
    switch (self->cause) {
    case UNAPPLIED_NO_REPORT:
        place.field = values[REPORT_REFERENCE].n > 0 ? "RFF ACW" : "BGM";
        place.value = values[values[REPORT_REFERENCE].n > 0 ? REPORT_REFERENCE : REPORT_NUMBER];
        problem_add(problems, &UNKNOWN_REPORT, place, "The message corrects a report that %s has not sent.",
                    values[REPORT_SENDER].n > 0 ? values[REPORT_SENDER].p : "its sender");
        break;
    case UNAPPLIED_NO_MOVE:
        place.field = "EQD";
        place.value = container_unpack(self->container, number);
        problem_add(problems, &UNKNOWN_MOVE, place, "The message cancels a move that has not been reported.");
        break;
    case UNAPPLIED_NO_LEG:
        place.field = "load_time";
        place.value = values[PIN_LOAD_TIME];
        problem_add(problems, &NO_LEG, place, "%s%s has no leg that was loaded then.",
                    values[PIN_CONTAINER].p, values[PIN_DELTA].p);
        break;
    case UNAPPLIED_SEALED:
        problem_add(problems, &SEALED, place,
                    "The figures up to %.*s have been sealed, and %s%s would change them.",
                    STR_ARG(time_text(fact->source->floor, seal)), takes_pin_out ? "taking out " : "",
                    fact_title(fact->kind, values, problems->arena));
        break;
    }
}
