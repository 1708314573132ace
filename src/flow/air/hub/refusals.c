#include "flow/air/hub/refusals.h"

#include "engine/flow.h"
#include "flow/air/hub/hub.h"
#include "flow/air/hub/masters.h"
#include "flow/air/hub/prepare.h"

/* Of a row `r`: no stored house shows that its sender named what is not its own. */
#define NAMES_NO_OTHERS_HOUSE                                                                                \
    "(r.sender IS NULL OR NOT EXISTS (SELECT 1 FROM air_houses o WHERE o.flow = r.flow"                      \
    " AND o.key = r.master || '_' || r.plain AND o.owner <> r.sender))"

/* Those of a query's messages that are cases; with `or_retried`, also those that have yet to run again. */
static Ints cases_among(Work *work, Rows rows, bool or_retried)
{
    Ints ids = rows_numbers(rows, work->arena), cases = {0};
    StoredMessages messages = messages_fetch(work->tx, &ids);
    for (const StoredMessage *one = messages.items; one < messages.items + messages.n; one++)
        if (one->state == MESSAGE_HOSPITAL || (or_retried && one->state == MESSAGE_WAITING))
            list_add(work->arena, &cases, one->id);
    return cases;
}

/* The messages whose rows count for these masters. */
static Ints standing_for(Work *work, const Strs *masters)
{
    Rows rows = db_query(
        work->tx, "SELECT DISTINCT message FROM air_refusals WHERE flow = :flow AND master IN :masters",
        work->flow, db_texts(masters));
    return cases_among(work, rows, true);
}

Ints refusals_cases_in(Work *work, KeyRange masters)
{
    Rows rows = db_query(work->tx,
                         "SELECT DISTINCT message FROM air_refusals r WHERE flow = :flow"
                         " AND master >= :from AND master < :past AND " NAMES_NO_OTHERS_HOUSE,
                         work->flow, masters.from, masters.past);
    return cases_among(work, rows, false);
}

/* Has the job look at the masters for which these refusals matter. Of a house that is stored it tells nothing
 * new. */
static void mark_masters(Work *work, const Refusals *refusals)
{
    const AirSettings *settings = work->settings;
    if (settings->rules.short_masters == SHORT_MASTERS_SEND)
        return;
    Strs keys = {0};
    for (const Refusal *one = refusals->items; one < refusals->items + refusals->n; one++)
        list_add(work->arena, &keys,
                 str_of(arena_printf(work->arena, "%.*s_%s", STR_ARG(one->master),
                                     missing_plain_number(one->number, work->arena))));
    GHashTable *loaded = arena_table(work->arena);
    StoredHouses stored = stored_by_keys(work, &keys);
    for (size_t i = 0; i < stored.n; i++)
        g_hash_table_add(loaded, stored.items[i].house.key.text);

    Str marked = STR("");
    for (size_t i = 0; i < keys.n; i++) {
        Str master = refusals->items[i].master;
        if (str_equal(master, marked) || g_hash_table_contains(loaded, keys.items[i].p))
            continue;
        masters_mark(work, master, settings->quiet);
        marked = master;
    }
}

/* Only a master that waits, or is about to, is looked at again. Any other may have flown long ago. */
static void forget(Work *work, const Ints *ids)
{
    Rows rows =
        db_query(work->tx, "DELETE FROM air_refusals WHERE message IN :ids RETURNING master", db_ints(ids));
    Strs numbers = rows_texts(rows, work->arena);
    Strs waiting = masters_waiting(work, &numbers);
    for (size_t i = 0; i < waiting.n; i++)
        masters_mark(work, waiting.items[i], ((const AirSettings *)work->settings)->quiet);
}

void refusals_forget(Work *work, Message *const *messages, size_t n)
{
    Ints ids = {0};
    for (size_t i = 0; i < n; i++)
        list_add(work->arena, &ids, messages[i]->id);
    forget(work, &ids);
}

void refusals_discard(Work *work, int64_t id)
{
    forget(work, &(Ints){.items = &id, .n = 1});
}

static bool is_older_file(const Message *message)
{
    const Problem *problem = problems_first_error(&message->problems);
    return problem && g_str_equal(problem->code, OLDER_FILE_CODE);
}

/* The houses that a case keeps out. Where nothing of it could be read, its key may still name one. */
static Refusals houses_of_case(const Message *message, Arena *arena)
{
    const PreparedMessage *prepared = message->value;
    Refusals named = {0};
    for (size_t i = 0; prepared && i < prepared->refusals.n; i++)
        list_add(arena, &named, prepared->refusals.items[i]);
    /* The house has newer data than such a case, so it lacks nothing. */
    if (prepared && prepared->houses.n == 1 && is_older_file(message))
        return named;
    for (size_t i = 0; prepared && i < prepared->houses.n; i++) {
        const HouseKey *key = &prepared->houses.items[i].key;
        list_add(arena, &named, (Refusal){.master = key_master(key), .number = key_house(key)});
    }

    HouseKey key;
    if (named.n == 0 && !message->act && key_read(message->key, &key))
        list_add(arena, &named,
                 (Refusal){.master = arena_copy(arena, key_master(&key)),
                           .number = arena_copy(arena, key_house(&key))});
    return named;
}

void refusals_note(Work *work, Message *const *messages, size_t n)
{
    refusals_forget(work, messages, n);
    Refusals all = {0};
    for (size_t m = 0; m < n; m++) {
        Refusals named = houses_of_case(messages[m], work->arena);
        const char *sender = message_may_change(messages[m], OWNER_US) ? NULL : message_owner(messages[m]);
        for (const Refusal *one = named.items; one < named.items + named.n; one++) {
            db_exec(work->tx,
                    "INSERT INTO air_refusals VALUES (:id, :master, :house, :flow, :plain, :sender)"
                    " ON CONFLICT DO NOTHING",
                    PARAM(id, messages[m]->id), one->master, PARAM(house, one->number), work->flow,
                    PARAM(plain, missing_plain_number(one->number, work->arena)), sender);
            list_add(work->arena, &all, *one);
        }
    }
    mark_masters(work, &all);
}

RefusedNumbers *refusals_of_masters(Work *work, const Strs *masters)
{
    Ints standing = standing_for(work, masters);
    Rows rows = db_query(work->tx,
                         "SELECT DISTINCT master, house FROM air_refusals WHERE message IN :standing"
                         " AND unindexed_text(master) IN :masters ORDER BY master, house",
                         db_ints(&standing), db_texts(masters));
    Refusals refusals = {0};
    for (Refusal row; rows_next(&rows, &row.master, &row.number);)
        list_add(work->arena, &refusals, row);
    return missing_refused_by_master(refusals, work->arena);
}

bool refusals_have(Work *work, const HouseKey *key)
{
    Rows rows = db_query(work->tx,
                         "SELECT message FROM air_refusals WHERE flow = :flow AND master = :master"
                         " AND master || '_' || house = :key",
                         work->flow, PARAM(master, key_master(key)), PARAM(key, str_of(key->text)));
    return cases_among(work, rows, true).n > 0;
}

int64_t refusals_count(Work *work, Str master)
{
    Ints standing = standing_for(work, &(Strs){&master, 1});
    if (standing.n == 0)
        return 0;
    return db_number(work->tx,
                     "SELECT COUNT(DISTINCT house) FROM air_refusals r WHERE message IN :standing"
                     " AND master = :master AND " NAMES_NO_OTHERS_HOUSE
                     " AND COALESCE((SELECT cancelled FROM air_houses h WHERE h.flow = :flow"
                     " AND h.key = r.master || '_' || r.house), 0) = 0",
                     db_ints(&standing), work->flow, master);
}

bool refusals_prune(Work *work, int64_t *after)
{
    enum { AT_A_TIME = 500 };
    Rows rows = db_query(work->tx,
                         "SELECT DISTINCT message FROM air_refusals WHERE message > :after"
                         " AND unindexed_text(flow) = :flow ORDER BY message LIMIT :n",
                         PARAM(after, *after), work->flow, PARAM(n, AT_A_TIME));
    Ints ids = rows_numbers(rows, work->arena), kept = {0};
    if (ids.n == 0)
        return false;
    StoredMessages messages = messages_fetch(work->tx, &ids);
    for (size_t i = 0; i < messages.n; i++)
        list_add(work->arena, &kept, messages.items[i].id);
    db_exec(work->tx, "DELETE FROM air_refusals WHERE message IN :ids AND message NOT IN :kept",
            db_ints(&ids), db_ints(&kept));
    *after = ids.items[ids.n - 1];
    return ids.n == AT_A_TIME;
}
