#include "flow/trips/hub/cases.h"

#include "engine/flow.h"
#include "flow/trips/rules/json.h"
#include "format/json/values.h"

void cases_open(Work *work, const Trip *trip, const char *key, const Problems *problems)
{
    Arena *arena = work->arena;
    json_auto_t *json = trip_to_json(trip, arena);
    Message message = {.arrival = trip->touched_by,
                       .origin.partner = trip_partner(trip),
                       .key = str_of(key),
                       .context = UTF8_CONTEXT,
                       .body = str_of(arena_printf(arena, "%s\n", json_indented(json, arena))),
                       .problems = *problems};
    list_add(arena, &message.references, str_of(trip->heading.trip_id));
    for (const GList *link = trip->orders.head; link; link = link->next)
        list_add(arena, &message.references, str_of(((const Placing *)link->data)->now.order.oms_ref));
    work_open_case(work, &message);
}
