#include "flow/air/hub/workset.h"

HouseWorkset house_workset_start(Work *work, Message *const *messages, size_t n)
{
    Strs keys = {0};
    Strs answered = {0};
    for (size_t m = 0; m < n; m++) {
        const PreparedMessage *prepared = messages[m]->value;
        for (size_t i = 0; i < prepared->houses.n; i++)
            list_add(work->arena, &keys, str_of(prepared->houses.items[i].key.text));
        for (size_t i = 0; i < prepared->replies.n; i++) {
            list_add(work->arena, &keys, reply_subject(&prepared->replies.items[i]));
            list_add(work->arena, &answered, reply_subject(&prepared->replies.items[i]));
        }
        if (prepared->act && prepared->act->on_house)
            list_add(work->arena, &keys, str_of(prepared->act->key.text));
    }

    HouseWorkset workset = {.work = work,
                            .settings = work->settings,
                            .keys = key_index_new(work->arena),
                            .houses = stored_by_keys(work, &keys),
                            .replaced = replaced_of(work, &answered)};
    for (size_t i = 0; i < workset.houses.n; i++)
        key_index_number(workset.keys, &workset.houses.items[i].house.key);
    return workset;
}

StoredHouse *house_workset_get(HouseWorkset *workset, const HouseKey *key)
{
    size_t number = key_index_number(workset->keys, key);
    if (number == workset->houses.n)
        list_add(workset->work->arena, &workset->houses, (StoredHouse){.house.key = *key});
    return &workset->houses.items[number];
}

void house_workset_save(HouseWorkset *workset, Message *message, StoredHouse *stored)
{
    Work *work = workset->work;
    const AirSettings *settings = workset->settings;
    const HouseKey *key = &stored->house.key;
    bool was_incomplete = stored->waiting != 0;
    bool is_incomplete = !stored->cancelled && house_lacks(&stored->house, settings->rules.required);

    /* The FHL is traced to this message, so `find` must know it by the tracking ids that came before, too. */
    for (size_t i = 0; i < stored->house.tracking_ids.n; i++)
        list_add(work->arena, &message->references, stored->house.tracking_ids.items[i]);

    stored->message = message->id;
    stored->received = work->now;
    stored->waiting = is_incomplete ? settings->rules.required : 0;
    stored_save_house(work, stored);

    if (!str_equal(workset->changed, key_master(key))) {
        workset->changed = arena_copy(work->arena, key_master(key));
        masters_note_change(work, workset->changed);
        masters_mark(work, workset->changed, settings->quiet);
    }

    if (is_incomplete)
        work_remind(work, str_of(key->text), settings->incomplete_after);
    else if (was_incomplete)
        work_end_alert(work, air_house_alert(key, ALERT_INCOMPLETE, work->arena));
}

void house_workset_set_reply(HouseWorkset *workset, StoredHouse *stored, StoredReply reply)
{
    Work *work = workset->work;
    const HouseKey *key = &stored->house.key;
    Parts required = workset->settings->rules.required;
    HouseStanding before = house_standing(stored, required);
    stored->reply = reply;
    masters_move_house(work, key_master(key), before, house_standing(stored, required));
    stored_save_reply(work, key, &reply);

    const char *subject = air_house_alert(key, ALERT_REJECTED, work->arena);
    if (reply.rejected && !stored->cancelled)
        work_raise_alert(work, subject,
                         arena_printf(work->arena, "The airline rejected house %s of master %.*s%s%s",
                                      key_house(key).p, STR_ARG(key_master(key)), *reply.text ? ": " : "",
                                      reply.text));
    else
        work_end_alert(work, subject);
}
