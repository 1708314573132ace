#include "flow/trips/hub/cases.h"

#include "engine/flow.h"
#include "flow/trips/rules/json.h"
#include "format/json/values.h"

void cases_open(Work *work, const Trip *trip, const char *key, const Problems *problems)
{
    Arena *arena = work->arena;
    json_auto_t *json = trip_to_json(trip, arena);
    Message message = {.arrival = trip->touched_by,
                       .key = str_of(key),
                       .context = UTF8_CONTEXT,
                       .body = str_of(arena_printf(arena, "%s\n", json_indented(json, arena))),
                       .problems = *problems};
    list_add(arena, &message.references, str_of(trip->heading.trip_id));
    for (const GList *link = trip->orders.head; link; link = link->next)
        list_add(arena, &message.references, str_of(((const Placing *)link->data)->now.order.oms_ref));
    work_open_case(work, &message);
}

const bool *cases_recognise(Work *work, Message *const *messages, size_t n)
{
    bool *is_ours = arena_make(work->arena, bool, n);
    Ints ids = {0};
    for (size_t i = 0; i < n; i++)
        if (message_is_json(messages[i]))
            list_add(work->arena, &ids, messages[i]->id);

    StoredMessages stored = messages_fetch(work->tx, &ids);
    for (const StoredMessage *one = stored.items; one < stored.items + stored.n; one++) {
        if (!one->by_job)
            continue;
        size_t i = 0;
        while (messages[i]->id != one->id)
            i++;
        messages[i]->format = FORMAT_EDIT;
        is_ours[i] = true;
    }
    return is_ours;
}
