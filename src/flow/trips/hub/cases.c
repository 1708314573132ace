#include "flow/trips/hub/cases.h"

#include "engine/flow.h"
#include "flow/trips/rules/json.h"
#include "format/json/values.h"

Str cases_key(const Trip *trip, const char *about, Arena *arena)
{
    return str_of(arena_printf(arena, "%s//%s", trip->key, about));
}

bool cases_is_about(const Message *message, const char *about)
{
    Str rest = message->key;
    for (int part = 0; part < 3; part++)
        str_cut(&rest, '/');
    return message->by_job && str_starts(rest, str_of(about));
}

void cases_open(Work *work, const Trip *trip, Str key, const Problems *problems)
{
    Arena *arena = work->arena;
    json_auto_t *json = trip_to_json(trip, arena);
    Message message = {.arrival = trip->touched_by,
                       .origin.partner = owner_partner(trip->owner),
                       .key = key,
                       .context = UTF8_CONTEXT,
                       .body = str_of(arena_printf(arena, "%s\n", json_indented(json, arena))),
                       .problems = *problems};
    list_add(arena, &message.references, str_of(trip->heading.trip_id));
    for (const GList *link = trip->orders.head; link; link = link->next)
        list_add(arena, &message.references, str_of(((const Placing *)link->data)->now.order.oms_ref));
    work_open_case(work, &message);
}
