/* Reads a message, and merges what it says into the stored houses. */
#include "flow/air/hub/hub.h"

#include "engine/excerpt.h"
#include "flow/air/hub/act.h"
#include "flow/air/hub/masters.h"
#include "flow/air/intake.h"

/* Split makes a message of one house or one reply, but an edit, or a master's case, may hold several. */
typedef struct {
    Houses houses;
    Replies replies;
    const Act *act;
} News;

static void set_origins(const Houses *houses, const ExcerptContext *context, int64_t arrival)
{
    for (House *house = houses->items; house < houses->items + houses->n; house++) {
        for (size_t i = 0; i < house->records.n; i++) {
            Origin *origin = &house->records.items[i].origin;
            origin->arrival = arrival;
            origin->line = excerpt_file_line(context, origin->line);
        }
    }
}

static void prepare_act(const void *settings G_GNUC_UNUSED, const json_t *object, Message *message,
                        Arena *arena)
{
    News *news = message->value = arena_make(arena, News, 1);
    const Act *act = news->act =
        act_read((ActKind)(message->act - air_acts), object, message->file, &message->problems);
    if (!act)
        return;
    message->deed = act_deed(act, arena);
    message->key = act_message_key(act, arena);
    list_add(arena, &message->references, act->master);
    if (act->kind != ACT_SEND)
        list_add(arena, &message->references, key_house(&act->key));
}

const ActType air_acts[] = {
    [ACT_ENTER] = {"enter", prepare_act},
    [ACT_CANCEL] = {"cancel", prepare_act},
    [ACT_RESTORE] = {"restore", prepare_act},
    [ACT_SEND] = {"send", prepare_act},
    {0},
};

void air_prepare(const void *settings, Message *message, Arena *arena)
{
    ExcerptContext context = excerpt_context(message, arena);
    AirRules rules = ((const AirSettings *)settings)->rules;
    excerpt_adjust(&context, &rules.reading, arena);

    Problems *problems = &message->problems;
    g_autoptr(Input) input = input_from_memory(message->file, message->body);
    Intake *intake = intake_new(&rules, INTAKE_KEEP, arena, problems);
    intake_read(intake, input, NULL);
    excerpt_place_problems(&context, problems, 0);

    News *news = message->value = arena_make(arena, News, 1);
    *news = (News){intake_houses(intake), intake_replies(intake)};
    set_origins(&news->houses, &context, message->arrival);
    message->references = intake_references(intake);

    const HouseKey *key = intake_only_key(intake);
    if (key)
        message->key = arena_copy(arena, str_of(key->text));
    else if (news->replies.n == 1)
        message->key = reply_key(&news->replies.items[0].key, arena);
}

/* The houses that a batch of messages names, as the batch changes them. */
typedef struct {
    Work *work;
    const AirSettings *settings;
    KeyIndex *keys;
    StoredHouses houses; /* By the key's number. */
    Str marked;          /* The master that was marked last. */
} Batch;

static StoredHouse *batch_house(Batch *batch, const HouseKey *key)
{
    size_t number = key_index_number(batch->keys, key);
    if (number == batch->houses.n)
        list_add(batch->work->arena, &batch->houses, (StoredHouse){.house.key = *key});
    return &batch->houses.items[number];
}

static Batch batch_fetch(Work *work, Message *const *messages, size_t n)
{
    Strs keys = {0};
    for (size_t m = 0; m < n; m++) {
        const News *news = messages[m]->value;
        for (size_t i = 0; i < news->houses.n; i++)
            list_add(work->arena, &keys, str_of(news->houses.items[i].key.text));
        for (size_t i = 0; i < news->replies.n; i++)
            list_add(work->arena, &keys, str_of(news->replies.items[i].key.text));
        if (news->act && news->act->kind != ACT_SEND)
            list_add(work->arena, &keys, str_of(news->act->key.text));
    }

    Batch batch = {work, work->settings, key_index_new(work->arena), stored_by_keys(work, &keys)};
    for (size_t i = 0; i < batch.houses.n; i++)
        key_index_number(batch.keys, &batch.houses.items[i].house.key);
    return batch;
}

static bool has_record_of(const House *house, int64_t arrival)
{
    for (size_t i = 0; i < house->records.n; i++)
        if (house->records.items[i].origin.arrival == arrival)
            return true;
    return false;
}

static const char *load_note(const House *house, Parts lacking, int64_t arrival, Arena *arena)
{
    if (!has_record_of(house, arrival))
        return "A later file had replaced these records already";
    if (house_is_from_fhl(house))
        return "Loaded from an FHL, which is not sent on";
    return lacking ? arena_printf(arena, "Loaded; lacks %s", parts_describe(lacking, arena))
                   : "Loaded; complete";
}

/* Saves what the message has made of a house, and has the job look at its master. Returns what it lacks. */
static Parts save_house(Batch *batch, Message *message, StoredHouse *stored)
{
    Work *work = batch->work;
    Parts required = batch->settings->rules.required;
    const HouseKey *key = &stored->house.key;
    bool was_incomplete = stored->waiting != 0;

    /* The FHL is traced to this message, so `find` must know it by the tracking ids that came before, too. */
    for (size_t i = 0; i < stored->house.tracking_ids.n; i++)
        list_add(work->arena, &message->references, stored->house.tracking_ids.items[i]);

    stored->message = message->id;
    stored->received = work->now;
    Parts lacking = stored->cancelled ? 0 : house_lacks(&stored->house, required);
    stored->waiting = lacking ? required : 0;
    stored_save_house(work, stored);

    if (!str_equal(batch->marked, key_master(key))) {
        batch->marked = arena_copy(work->arena, key_master(key));
        work_mark(work, batch->marked, batch->settings->quiet);
        masters_note_change(work, batch->marked);
    }

    if (lacking)
        work_remind(work, str_of(key->text), batch->settings->incomplete_after);
    else if (was_incomplete)
        work_end_alert(work, incomplete_alert(key, work->arena));
    return lacking;
}

/* The airline may have been told to drop the house, so what it was sent and what it said count no more. */
static void bring_back(Work *work, StoredHouse *stored)
{
    stored->cancelled = 0;
    stored->fhl = (QueuedFhl){STR(""), ""};
    stored->reply = (StoredReply){0};
    stored_save_fhl(work, &stored->house.key, &stored->fhl, "");
    stored_save_reply(work, &stored->house.key, &stored->reply);
}

static void load_house(Batch *batch, Message *message, const House *news)
{
    Arena *arena = batch->work->arena;
    StoredHouse *stored = batch_house(batch, &news->key);
    bool was_cancelled = stored->cancelled;
    if (was_cancelled && stored->cancelled < message->arrival)
        bring_back(batch->work, stored);
    stored->house = house_merge(&stored->house, news, arena);
    Parts lacking = save_house(batch, message, stored);

    message->note = load_note(&stored->house, lacking, message->arrival, arena);
    if (was_cancelled)
        message->note = stored->cancelled ? "Loaded, but the house has been cancelled since"
                                          : arena_printf(arena, "%s; no longer cancelled", message->note);
    if (lacking)
        parts_warn(lacking, key_house(&news->key), message->file, news->records.items[0].origin.line,
                   &message->problems);
}

/* Why the act changes nothing; or NULL. */
static const char *why_not(const Act *act, const StoredHouse *stored, int64_t arrival)
{
    if (!stored->message)
        return "This flow has no such house";
    if (act->kind == ACT_ENTER)
        return house_is_from_fhl(&stored->house) ? "The house came as an FHL, and is complete as it stands"
                                                 : NULL;
    if (MAX(stored->cancelled, house_arrival(&stored->house)) > arrival)
        return "The house has changed since";
    if (act->kind == ACT_CANCEL)
        return stored->cancelled ? "The house is cancelled already" : NULL;
    return stored->cancelled ? NULL : "The house is not cancelled";
}

/* Returns false if it changes nothing. */
static bool load_act(Batch *batch, Message *message, const Act *act)
{
    Work *work = batch->work;
    if (act->kind == ACT_SEND) {
        work_mark(work, act->master, 0);
        message->note = "Its FHLs go now, where they have changed";
        return true;
    }
    StoredHouse *stored = batch_house(batch, &act->key);
    message->note = why_not(act, stored, message->arrival);
    if (message->note)
        return false;

    if (act->kind == ACT_ENTER) {
        House goods = act_goods(act, &stored->house,
                                (Origin){message->arrival, .file = message->file, .line = 1}, work->arena);
        stored->house = house_merge(&stored->house, &goods, work->arena);
        message->note = arena_printf(work->arena, "Entered pieces %.*s and weight %.*s", STR_ARG(act->pieces),
                                     STR_ARG(act->weight));
    } else if (act->kind == ACT_CANCEL) {
        stored->cancelled = message->arrival;
        work_end_alert(work, rejection_alert(&act->key, work->arena));
        message->note = "Cancelled";
    } else {
        bring_back(work, stored);
        message->note = "Restored";
    }
    save_house(batch, message, stored);
    return true;
}

/* Returns false if the reply is about no house of ours, or a later one has come. */
static bool load_reply(Batch *batch, Message *message, const Reply *reply)
{
    Work *work = batch->work;
    const HouseKey *key = &reply->key;
    StoredHouse *stored = batch_house(batch, key);
    if (!stored->message) {
        message->note = arena_printf(work->arena, "This flow has no house %s", key->text);
        return false;
    }
    if (message->arrival < stored->reply.arrival) {
        message->note = "The airline has sent a later reply";
        return false;
    }

    Parts required = batch->settings->rules.required;
    Standing before = house_standing(stored, required);
    stored->reply = (StoredReply){message->arrival, work->now, reply->rejected, reply->reason};
    masters_move_house(work, key_master(key), before, house_standing(stored, required));
    stored_save_reply(work, key, &stored->reply);
    message->note = arena_printf(work->arena, "The airline %s house %s of master %.*s%s%s",
                                 reply->rejected ? "rejected" : "received", key_house(key).p,
                                 STR_ARG(key_master(key)), *reply->reason ? ": " : "", reply->reason);
    if (reply->rejected && !stored->cancelled)
        work_raise_alert(work, rejection_alert(key, work->arena), message->note);
    else
        work_end_alert(work, rejection_alert(key, work->arena));
    return true;
}

void air_apply(Work *work, Message *const *messages, size_t n)
{
    Batch batch = batch_fetch(work, messages, n);
    for (size_t m = 0; m < n; m++) {
        Message *message = messages[m];
        const News *news = message->value;
        bool used = news->act ? load_act(&batch, message, news->act) : news->houses.n > 0;
        for (size_t i = 0; i < news->houses.n; i++)
            load_house(&batch, message, &news->houses.items[i]);
        for (size_t i = 0; i < news->replies.n; i++)
            used |= load_reply(&batch, message, &news->replies.items[i]);
        if (!used)
            message->state = MESSAGE_FILTERED;
    }
}
