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
        if (prepared->retold)
            list_add(work->arena, &keys, messages[m]->key);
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
        list_add(workset->work->arena, &workset->houses, stored_new(workset->work, key));
    return &workset->houses.items[number];
}

void house_workset_mark(HouseWorkset *workset, Str master)
{
    Work *work = workset->work;
    workset->routed = (RoutedMaster){0};
    if (str_equal(workset->changed, master))
        return;
    workset->changed = arena_copy(work->arena, master);
    masters_note_change(work, workset->changed);
    masters_mark(work, workset->changed, workset->settings->quiet);
}

void house_workset_save(HouseWorkset *workset, Message *message, StoredHouse *stored)
{
    Work *work = workset->work;
    const AirSettings *settings = workset->settings;
    const HouseKey *key = &stored->house.key;
    bool was_incomplete = stored->waiting != 0;

    /* The FHL is traced to this message, so `find` must know it by the tracking ids that came before, too. */
    for (size_t i = 0; i < stored->house.tracking_ids.n; i++)
        list_add(work->arena, &message->references, stored->house.tracking_ids.items[i]);

    stored->message = message->id;
    stored->received = work->now;
    stored->waiting = stored_waits_for(stored);
    stored_save_house(work, stored);
    house_workset_mark(workset, key_master(key));

    if (stored->waiting)
        work_remind(work, str_of(key->text), settings->incomplete_after);
    else if (was_incomplete)
        work_end_alert(work, air_house_alert(key, ALERT_INCOMPLETE, work->arena));
}

void house_workset_set_reply(HouseWorkset *workset, StoredHouse *stored, HouseCopy *copy, StoredReply reply)
{
    Work *work = workset->work;
    const HouseKey *key = &stored->house.key;
    HouseStanding before = house_standing(stored);
    copy->reply = reply;
    masters_move_house(work, key_master(key), before, house_standing(stored));
    stored_save_copy(work, key, copy);
    air_alert_rejection(work, stored);
}

void air_alert_rejection(Work *work, const StoredHouse *stored)
{
    const HouseKey *key = &stored->house.key;
    GString *text = arena_string(work->arena);
    for (const HouseCopy *copy = stored->copies.items; copy < stored->copies.items + stored->copies.n; copy++)
        if (copy->reply.rejected && copy->role != COPY_FORMER)
            g_string_append_printf(text, "%s%s rejected house %s of master %.*s%s%s",
                                   text->len > 0 ? ". " : "", copy_receiver_name(copy, work->arena),
                                   key_house(key).p, STR_ARG(key_master(key)), *copy->reply.text ? ": " : "",
                                   copy->reply.text);

    const char *subject = air_house_alert(key, ALERT_REJECTED, work->arena);
    if (text->len > 0 && !stored->cancelled)
        work_raise_alert(work, subject, text->str);
    else
        work_end_alert(work, subject);
}
