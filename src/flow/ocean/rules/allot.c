#include "flow/ocean/rules/allot.h"

static Ott *make_auto(const World *world, const Leg *leg, Arena *arena)
{
    const PortCall *origin = leg->calls[ORIGIN], *destination = leg->calls[DESTINATION];
    const Name *operator_ = leg->moves[ORIGIN].goods->operator_;
    const char *id = arena_printf(arena, AUTO_PREFIX "%s-%s%s%s", operator_->text.p, origin->id->text.p,
                                  destination ? "-" : "", destination ? destination->id->text.p : "");
    Ott *ott = g_hash_table_lookup(world->otts, id);
    if (!ott || ott->vessel != origin->vessel) {
        ott = arena_make(arena, Ott, 1);
        *ott = (Ott){str_of(id),
                     origin->id->text,
                     true,
                     .vessel = origin->vessel,
                     .origin = origin->site,
                     .destination = destination ? destination->site : NULL,
                     .load_time = origin->planned.from};
        list_add(arena, &origin->vessel->otts, ott);
    }
    ott->operator_ = operator_;
    ott->calls[ORIGIN] = origin;
    ott->calls[DESTINATION] = destination;
    return ott;
}

static Ott *auto_ott(const World *world, const Leg *leg, Arena *arena)
{
    Otts *known = &((PortCall *)leg->calls[ORIGIN])->auto_otts;
    for (size_t i = 0; i < known->n; i++)
        if (known->items[i]->calls[DESTINATION] == leg->calls[DESTINATION] &&
            known->items[i]->operator_ == leg->moves[ORIGIN].goods->operator_)
            return known->items[i];
    Ott *made = make_auto(world, leg, arena);
    list_add(arena, known, made);
    return made;
}

/* Only complete legs take room from each other, as they would if all were counted afresh. So sealed legs that
 * are afloat displace none. */
static Line *line_for_complete(const World *world, const Leg *leg, Arena *arena)
{
    const MoveDetails *goods = leg->moves[ORIGIN].goods;
    const Site *site = leg->calls[DESTINATION]->site;
    const Otts *otts = &leg->calls[ORIGIN]->visit->planned_otts;
    Ott *first_ott = NULL;
    Line *first_line = NULL;
    for (int exact = 1; exact >= 0; exact--) {
        for (size_t i = 0; i < otts->n; i++) {
            Ott *ott = otts->items[i];
            if (ott->operator_ != goods->operator_ || ott->destination->pool != site->pool ||
                (ott->destination == site) != exact)
                continue;
            Line *line = ott_line(ott, goods->type);
            if (line && line->discharged < line_planned(line))
                return line;
            first_ott = first_ott ? first_ott : ott;
            first_line = first_line ? first_line : line;
        }
    }
    return first_line
               ? first_line
               : ott_need_line(first_ott ? first_ott : auto_ott(world, leg, arena), goods->type, arena);
}

static Line *line_for_afloat(const World *world, const Leg *leg, Arena *arena)
{
    const MoveDetails *goods = leg->moves[ORIGIN].goods;
    const Otts *otts = &leg->calls[ORIGIN]->visit->planned_otts;
    for (size_t i = 0; i < otts->n; i++) {
        Line *line =
            otts->items[i]->operator_ == goods->operator_ ? ott_line(otts->items[i], goods->type) : NULL;
        if (line && line->loaded < line_planned(line))
            return line;
    }
    return ott_need_line(auto_ott(world, leg, arena), goods->type, arena);
}

void allot(const World *world, const VesselLegs *legs, Arena *arena)
{
    for (int complete = 1; complete >= 0; complete--) {
        for (size_t i = 0; i < legs->n; i++) {
            Leg *leg = legs_step(legs, i);
            if ((leg->calls[DESTINATION] != NULL) != complete)
                continue;
            leg->line = (complete ? line_for_complete : line_for_afloat)(world, leg, arena);
            leg->line->loaded++;
            leg->line->discharged += complete;
        }
    }
}
