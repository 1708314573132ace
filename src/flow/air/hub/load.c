/* Reads a message, and merges what it says into the stored houses. */
#include "flow/air/hub/hub.h"

#include "engine/excerpt.h"
#include "flow/air/hub/stored.h"
#include "flow/air/intake.h"

/* Split makes a message of one house or one reply, but an edit, or a master's case, may hold several. */
typedef struct {
    Houses houses;
    Replies replies;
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

void air_prepare(const void *settings, Message *message, Arena *arena)
{
    ExcerptContext context = excerpt_context(message, arena);
    AirRules rules = ((const AirSettings *)settings)->rules;
    excerpt_adjust(&context, &rules.reading, arena);

    Problems *problems = &message->problems;
    g_autoptr(Input) input = input_from_memory(message->file, message->body);
    Intake *intake = intake_new(&rules, INTAKE_KEEP, arena, problems);
    intake_read(intake, input, NULL);
    for (size_t i = 0; i < problems->n; i++)
        problems->items[i].line = excerpt_file_line(&context, problems->items[i].line);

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

static void load_house(Batch *batch, Message *message, const House *news)
{
    Work *work = batch->work;
    Parts required = batch->settings->rules.required;
    StoredHouse *stored = batch_house(batch, &news->key);
    bool was_incomplete = stored->waiting != 0;

    /* The FHL is traced to this message, so `find` must know it by the tracking ids that came before, too. */
    for (size_t i = 0; i < stored->house.tracking_ids.n; i++)
        list_add(work->arena, &message->references, stored->house.tracking_ids.items[i]);

    stored->house = house_merge(&stored->house, news, work->arena);
    stored->message = message->id;
    stored->received = work->now;
    Parts lacking = house_lacks(&stored->house, required);
    stored->waiting = lacking ? required : 0;
    stored_save_house(work, stored);

    if (!str_equal(batch->marked, key_master(&news->key))) {
        batch->marked = key_master(&news->key);
        work_mark(work, batch->marked, batch->settings->quiet);
    }

    message->note = load_note(&stored->house, lacking, message->arrival, work->arena);
    if (lacking) {
        parts_warn(lacking, key_house(&news->key), message->file, news->records.items[0].origin.line,
                   &message->problems);
        work_remind(work, str_of(news->key.text), batch->settings->incomplete_after);
    } else if (was_incomplete) {
        work_end_alert(work, incomplete_alert(&news->key, work->arena));
    }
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

    stored->reply = (StoredReply){message->arrival, work->now, reply->rejected, reply->reason};
    stored_save_reply(work, key, &stored->reply);
    message->note = arena_printf(work->arena, "The airline %s house %s of master %.*s%s%s",
                                 reply->rejected ? "rejected" : "received", key_house(key).p,
                                 STR_ARG(key_master(key)), *reply->reason ? ": " : "", reply->reason);
    if (reply->rejected)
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
        bool used = news->houses.n > 0;
        for (size_t i = 0; i < news->houses.n; i++)
            load_house(&batch, message, &news->houses.items[i]);
        for (size_t i = 0; i < news->replies.n; i++)
            used |= load_reply(&batch, message, &news->replies.items[i]);
        if (!used)
            message->state = MESSAGE_FILTERED;
    }
}
