/* Why a container's moves do not count. Most moves may be of full boxes, so no run stores that. It is worked
 * out on demand, from the container's own facts, by the code that a run uses. */
#include "engine/flow.h"
#include "flow/ocean/hub/ownership.h"
#include "flow/ocean/hub/views.h"

typedef struct {
    const char *code, *why;
} Reason;

static const Reason OMISSIONS[] = {
    [OMIT_LATE] = {"older-than-seal", "It came after the figures for its time had been sealed."},
    [OMIT_CANCELLED] = {"cancelled", "It has been cancelled."},
    [OMIT_REPLACED] = {"replaced", "A later report or version has replaced it."},
    [OMIT_RETRACTED] = {"retracted", "Its event has been retracted."},
    [OMIT_REPEAT] = {"repeat", "It repeats another move, and they count as one."},
    [OMIT_NO_REPORT] = {"unknown-reference", "It corrects a report that has not come."},
    [OMIT_NOT_DUE] = {"not-due", "Its time is later than that of the figures, so it waits."},
    [OMIT_NO_MOVE] = {"nothing-to-cancel", "Only its cancellation has come, and that fits no move so far."},
    [OMIT_NOT_YOURS] = {CODE_NOT_YOURS, "It would have changed a move that was not its sender's."},
};

static const Reason FULL = {"cargo", "The box was full, and the setting `cargo` counts only empty ones."};
static const Reason EMPTY = {"cargo", "The box was empty, and the setting `cargo` counts only full ones."};
static const Reason SEALED = {"sealed",
                              "Its leg has been sealed, so it is in the totals and no longer listed."};

typedef struct {
    const Move *move;
    const Reason *reason;
} LeftOut;

typedef LIST_OF(LeftOut) LeftOutList;

static int latest_first(const void *a, const void *b)
{
    const Move *x = ((const LeftOut *)a)->move, *y = ((const LeftOut *)b)->move;
    RETURN_UNLESS_EQUAL(y->time, x->time);
    RETURN_UNLESS_EQUAL(y->goods->source->serial, x->goods->source->serial);
    RETURN_UNLESS_EQUAL(y->line, x->line);
    return 0;
}

/* NULL for one that is listed. */
static const Reason *reason_of_leg(const Leg *leg, Cargo cargo, int64_t seal)
{
    if (!leg_has_cargo(leg, cargo))
        return cargo == CARGO_EMPTY ? &FULL : &EMPTY;
    return leg_first(leg)->time < seal ? &SEALED : NULL;
}

/* Also gives the moves that count, with no reasons, in `counted`. Both lists have the latest first. */
static LeftOutList find_left_out(Work *work, Str container, LeftOutList *counted)
{
    const OceanRules *rules = &((const OceanSettings *)work->settings)->rules;
    int64_t seal = progress_fetch(work).seal;
    Ledger ledger = fact_store_ledger_of(work, container);
    World *world = world_new(rules, &ledger, seal, work->arena);
    Legs legs = legs_make(world, &ledger, rules_as_of(rules, work->now), true);

    LeftOutList list = {0};
    for (size_t i = 0; i < legs.left_out.n; i++) {
        const Move *move = &legs.left_out.items[i];
        if (move->kind == LOAD || move->kind == DISCHARGE)
            list_add(work->arena, &list, (LeftOut){move, &OMISSIONS[move->omission]});
    }
    for (const LegRun *run = legs.runs.items; run < legs.runs.items + legs.runs.n; run++) {
        for (size_t i = 0; i < run->n; i++) {
            const Leg *leg = &run->items[i];
            const Reason *reason = reason_of_leg(leg, rules->cargo, seal);
            for (End end = ORIGIN; end <= DESTINATION; end++) {
                if (leg_has(leg, end))
                    list_add(work->arena, reason ? &list : counted,
                             (LeftOut){.move = &leg->moves[end], .reason = reason});
            }
        }
    }
    list_sort(counted, latest_first);
    list_sort(&list, latest_first);
    return list;
}

static const char *noun_of(const Move *move)
{
    return move->kind == LOAD ? "load" : "discharge";
}

json_t *left_out_of(Work *work, Str container)
{
    json_t *items = json_array();
    LeftOutList list = find_left_out(work, container, &(LeftOutList){0});
    for (size_t i = 0; i < list.n; i++) {
        const Move *move = list.items[i].move;
        char date[DATE_TEXT_ROOM];
        json_array_append_new(items,
                              json_pack("{ss so so so so ss sI ss ss ss?}", "move", noun_of(move), "time",
                                        json_seconds(move->time), "date", json_cell(move_date(move, date)),
                                        "site", json_cell(move->where->site->name->text), "vessel",
                                        json_cell(move->where->lane->vessel->name->text), "file",
                                        move->goods->source->file, "line", (json_int_t)move_line(move),
                                        "reason", list.items[i].reason->code, "why",
                                        list.items[i].reason->why, "owner", move->goods->owner));
    }
    return items;
}

static Str sentence_of(const LeftOut *one, Arena *arena)
{
    char buffer[DATE_TEXT_ROOM];
    const Move *move = one->move;
    Str when = move->whole_day ? move_date(move, buffer) : time_text(move->time, buffer);
    const char *whose = one->reason == &OMISSIONS[OMIT_NOT_YOURS]
                            ? arena_printf(arena, "What %s sent about its", move->goods->source->partner)
                            : "Its";
    const char *fate = one->reason ? arena_printf(arena, "is left out. %s", one->reason->why)
                                   : arena_printf(arena, "belongs to %s.", move->goods->owner);
    return str_of(arena_printf(arena, "%s %s at %s, %.*s, %s", whose, noun_of(move),
                               move->where->site->name->text.p, STR_ARG(when), fate));
}

static void describe_container(Work *work, Str container, Strs *sentences)
{
    enum { MAX_COUNTED = 2, MAX_LEFT_OUT = 4 };
    LeftOutList counted = {0}, list = find_left_out(work, container, &counted);
    for (size_t i = 0; i < MIN(counted.n, MAX_COUNTED); i++)
        if (counted.items[i].move->goods->owner)
            list_add(work->arena, sentences, sentence_of(&counted.items[i], work->arena));

    GHashTable *told = arena_table(work->arena);
    for (size_t i = 0; i < list.n && g_hash_table_size(told) <= MAX_LEFT_OUT; i++) {
        Str sentence = sentence_of(&list.items[i], work->arena);
        if (g_hash_table_add(told, (void *)sentence.p))
            list_add(work->arena, sentences,
                     g_hash_table_size(told) <= MAX_LEFT_OUT ? sentence
                                                             : STR("Earlier moves are left out too."));
    }
}

/* Empty if it cannot be a container's number. */
static Str container_of(Str reference, Arena *arena)
{
    Str container = reference_fold(reference, arena);
    return container.n <= MAX_CONTAINER ? container : STR("");
}

const char *ocean_describe(Work *work, Str reference)
{
    static const FactKind named[] = {FACT_CALL, FACT_DELTA};
    Strs sentences = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        const char *owner = ownership_find(work, named[i], reference);
        if (owner)
            list_add(work->arena, &sentences,
                     str_of(arena_printf(work->arena, "The %s belongs to %s.",
                                         named[i] == FACT_CALL ? "call" : "delta", owner)));
    }
    Str container = container_of(reference, work->arena);
    if (container.n > 0)
        describe_container(work, container, &sentences);
    return sentences.n > 0 ? arena_join(work->arena, &sentences, " ") : NULL;
}

const char *ocean_owner(Work *work, Str reference)
{
    const char *owner = ownership_find(work, FACT_CALL, reference);
    if (!owner)
        owner = ownership_find(work, FACT_DELTA, reference);
    Str container = container_of(reference, work->arena);
    if (owner || container.n == 0)
        return owner;
    LeftOutList counted = {0};
    find_left_out(work, container, &counted);
    return counted.n > 0 ? counted.items[0].move->goods->owner : NULL;
}
