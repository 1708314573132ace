#include "flow/epod/rules/revise.h"

#include "flow/epod/rules/renumber.h"

typedef struct {
    const Message *message;
    Arena *arena;
    const Plan *whole; /* The job or the load. */
    RevisedPlan *result;
} Reviser;

/* `what` is a column of a sheet. */
static void note_overruled(const Reviser *self, const char *what, const char *value, const char *former)
{
    const char *field = arena_printf(self->arena, "%s of the %s %s", what,
                                     plan_levels[self->whole->level].noun, plan_key(self->whole));
    list_add(self->arena, &self->result->overruled,
             (PlanOverruling){{self->message->file, .field = field, .value = str_of(value)}, str_of(former)});
}

static Plan *revised_values(const Reviser *self, const Plan *now, const Plan *filed, const Plan *said)
{
    Plan *plan = plan_new(said->level, self->arena);
    const PlanField *fields = plan_levels[said->level].fields;
    for (size_t i = 0; fields[i].member; i++) {
        RevisedField field = {.value = str_of(now->values[i])};
        if (filed)
            field.filed = str_of(filed->values[i]);
        if (revision_apply(&field, str_of(said->values[i]), self->message) == REVISION_OVERRULED)
            note_overruled(self, fields[i].column, said->values[i], now->values[i]);
        plan->values[i] = field.value.p;
    }
    return plan;
}

static const Plan *counterpart(const Plan *parent, const Plan *child)
{
    return parent ? plan_child(parent, child->level, plan_key(child)) : NULL;
}

static const char *key_column(const Plan *plan)
{
    return plan_levels[plan->level].fields[PLAN_KEY].column;
}

static Plan *revised(const Reviser *self, const Plan *now, const Plan *filed, const Plan *said);

/* NULL if it is that of loose products, and none is left. */
static Plan *revised_container(const Reviser *self, const Plan *now, const Plan *filed, const Plan *said)
{
    Plan *renumbered = plan_copy(now, self->arena), *refiled = plan_copy(filed, self->arena);
    renumber_products(renumbered, refiled, said, self->arena);
    Plan *container = revised(self, renumbered, refiled, said);
    return container->children.n == 0 && g_str_equal(plan_key(container), LOOSE) ? NULL : container;
}

/* NULL for one that an operator removed, and that the file only repeats. */
static Plan *revised_child(const Reviser *self, const Plan *now, const Plan *filed, const Plan *said)
{
    if (!now && filed && plan_same(filed, said))
        return NULL;
    if (!now && filed)
        note_overruled(self, key_column(said), plan_key(said), "");
    if (!now)
        return plan_copy(said, self->arena);
    if (filed && said->level == LEVEL_CONTAINER && !plan_same(now, filed))
        return revised_container(self, now, filed, said);

    /* A line that has another product now takes no correction over from the one before. */
    if (filed && said->level == LEVEL_PRODUCT && !plan_same_product(filed, said))
        filed = plan_same(filed, now) ? now : NULL;
    return revised(self, now, filed, said);
}

static Plan *revised(const Reviser *self, const Plan *now, const Plan *filed, const Plan *said)
{
    Plan *plan = revised_values(self, now, filed, said);
    for (size_t i = 0; i < said->children.n; i++) {
        const Plan *named = said->children.items[i];
        Plan *child = revised_child(self, counterpart(now, named), counterpart(filed, named), named);
        if (child)
            list_add(self->arena, &plan->children, child);
    }

    /* What the file leaves out goes, unless it is an operator's addition. */
    for (size_t i = 0; i < now->children.n; i++) {
        const Plan *child = now->children.items[i], *was = counterpart(filed, child);
        if (counterpart(said, child))
            continue;
        if (filed && !was) {
            Plan *kept = plan_copy(child, self->arena);
            list_add(self->arena, &plan->children, kept);
        } else if (!was || !plan_same(was, child)) {
            note_overruled(self, key_column(child), "", plan_key(child));
        }
    }
    return plan;
}

static bool fits_its_type(const Plan *job)
{
    bool serves = g_str_equal(job->values[JOB_TYPE], "S");
    for (size_t i = 0; i < job->children.n; i++)
        if (serves != (job->children.items[i]->level == LEVEL_SERVICE))
            return false;
    return !serves || job->children.n <= 1;
}

RevisedPlan plan_revise(const Plan *now, const Plan *filed, const Plan *said, const Message *message,
                        Arena *arena)
{
    RevisedPlan result = {0};
    if (message_is_edit(message))
        return (RevisedPlan){.plan = plan_copy(said, arena)};
    result.plan = revised(&(Reviser){message, arena, said, &result}, now, filed, said);

    /* Goods from one side and a service from the other make no job, so the file's stands whole. */
    return fits_its_type(result.plan) ? result : plan_revise(now, NULL, said, message, arena);
}

RevisedPlan plan_revise_values(const Plan *now, const Plan *filed, const Plan *said, const Message *message,
                               Arena *arena)
{
    RevisedPlan result = {0};
    result.plan = revised_values(&(Reviser){message, arena, said, &result}, now, filed, said);
    return result;
}

void plan_warn_overruled(const RevisedPlan *revised, Message *message)
{
    for (size_t i = 0; i < revised->overruled.n; i++) {
        revision_warn_overruled(message, revised->overruled.items[i].place,
                                revised->overruled.items[i].former);
        if (revised->plan->level == LEVEL_LOAD)
            problem_word_for_partner(&message->problems, REPLACES_OFFICES_CHOICE);
    }
}
