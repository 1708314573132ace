#include "flow/air/hub/loading.h"

Loading loading_start(Work *work, Message *const *messages, size_t n)
{
    Strs keys = {0};
    Strs answered = {0};
    for (size_t m = 0; m < n; m++) {
        const News *news = messages[m]->value;
        for (size_t i = 0; i < news->houses.n; i++)
            list_add(work->arena, &keys, str_of(news->houses.items[i].key.text));
        for (size_t i = 0; i < news->replies.n; i++) {
            list_add(work->arena, &keys, reply_subject(&news->replies.items[i]));
            list_add(work->arena, &answered, reply_subject(&news->replies.items[i]));
        }
        if (news->act && news->act->on_house)
            list_add(work->arena, &keys, str_of(news->act->key.text));
    }

    Loading loading = {.work = work,
                       .settings = work->settings,
                       .keys = key_index_new(work->arena),
                       .houses = stored_by_keys(work, &keys),
                       .replaced = replaced_of(work, &answered)};
    for (size_t i = 0; i < loading.houses.n; i++)
        key_index_number(loading.keys, &loading.houses.items[i].house.key);
    return loading;
}

StoredHouse *loading_house(Loading *loading, const HouseKey *key)
{
    size_t number = key_index_number(loading->keys, key);
    if (number == loading->houses.n)
        list_add(loading->work->arena, &loading->houses, (StoredHouse){.house.key = *key});
    return &loading->houses.items[number];
}

void loading_save(Loading *loading, Message *message, StoredHouse *stored)
{
    Work *work = loading->work;
    const AirSettings *settings = loading->settings;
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

    if (!str_equal(loading->changed, key_master(key))) {
        loading->changed = arena_copy(work->arena, key_master(key));
        masters_note_change(work, loading->changed);
        masters_mark(work, loading->changed, settings->quiet);
    }

    if (is_incomplete)
        work_remind(work, str_of(key->text), settings->incomplete_after);
    else if (was_incomplete)
        work_end_alert(work, house_alert(key, ALERT_INCOMPLETE, work->arena));
}

void loading_set_reply(Loading *loading, StoredHouse *stored, StoredReply reply)
{
    Work *work = loading->work;
    const HouseKey *key = &stored->house.key;
    Parts required = loading->settings->rules.required;
    Standing before = house_standing(stored, required);
    stored->reply = reply;
    masters_move_house(work, key_master(key), before, house_standing(stored, required));
    stored_save_reply(work, key, &reply);

    const char *subject = house_alert(key, ALERT_REJECTED, work->arena);
    if (reply.rejected && !stored->cancelled)
        work_raise_alert(work, subject,
                         arena_printf(work->arena, "The airline rejected house %s of master %.*s%s%s",
                                      key_house(key).p, STR_ARG(key_master(key)), *reply.text ? ": " : "",
                                      reply.text));
    else
        work_end_alert(work, subject);
}
