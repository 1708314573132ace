/* From a message, which is JSON or the rows of one load, to the load that it sets. */
#include "flow/epod/hub/stored.h"
#include "flow/epod/plan_json.h"
#include "flow/epod/sheet.h"
#include "format/json_text.h"

static Plan *read_json(const Reading *reading, Message *message)
{
    json_auto_t *object =
        json_from_text(message->body, reading->max_record, message->file, &message->problems);
    return object ? load_from_json(reading, object, message->file, &message->problems) : NULL;
}

void epod_prepare(const void *settings, Message *message, Arena *arena)
{
    const Reading *reading = &((const EpodSettings *)settings)->reading;
    Plan *load = message->value = message_is_json(message)
                                      ? read_json(reading, message)
                                      : load_from_rows(reading, message, &message->problems);
    if (!load || !*plan_key(load))
        return;
    message->key = str_of(plan_key(load));
    message->references = plan_references(load, arena);
    list_add(arena, &message->references, message->key);
}

static const char *note_of(PutResult result, const Plan *load, Arena *arena)
{
    const char *driver = load->values[LOAD_DRIVER];
    if (result == PUT_OUTDATED)
        return "A later change has replaced this load";
    if (result == PUT_UNCHANGED)
        return "Nothing in the load changed";
    if (load->deleted)
        return "The load was deleted";
    return arena_printf(arena, "The load has %zu job%s, %s%s", load->children.n,
                        plural((int64_t)load->children.n), *driver ? "for " : "and no driver", driver);
}

void epod_put(Work *work, Message *message)
{
    Plan *wanted = message->value;
    Str id = str_of(plan_key(wanted));
    Strs jobs = {0};
    for (size_t i = 0; i < wanted->children.n; i++)
        list_add(work->arena, &jobs, str_of(plan_key(wanted->children.items[i])));
    Desk desk = desk_fetch(work, &(Strs){&id, 1}, &jobs);
    PutResult result = desk_put(&desk, wanted, message->arrival, message->file, &message->problems);
    message->state = result == PUT_REFUSED    ? MESSAGE_HOSPITAL
                     : result == PUT_OUTDATED ? MESSAGE_FILTERED
                                              : MESSAGE_DONE;
    message->note = note_of(result, wanted, work->arena);
    desk_save(work, &desk);
}

void epod_apply(Work *work, Message *const *messages, size_t n)
{
    for (size_t i = 0; i < n; i++)
        epod_put(work, messages[i]);
}
