#include "flow/trips/hub/log.h"

#include "engine/flow.h"
#include "flow/trips/hub/records.h"
#include "format/json/values.h"

const char *const record_status_names[] = {"NEW", "PROCESSING", "SUCCESS", "FAILURE", "any", NULL};

#define R_IS_IN_FILE IS_IN_FILE("r")
#define SELECT_RECORDS(condition)                                                                            \
    "SELECT r.id, r.round, r.outcome, r.trimmed, r.partly, r.created, r.cause, r.trip, t.schedule, "         \
    "t.trip_id, f.name, f.queued, f.delivery FROM trip_records r "                                           \
    "LEFT JOIN trips t ON t.flow = r.flow AND t.key = r.trip "                                               \
    "LEFT JOIN trip_files f ON f.flow = r.flow AND f.round = r.round AND " R_IS_IN_FILE                      \
    " WHERE r.flow = :flow AND " condition

#define LATEST_FIRST " AND (r.round, r.id) < (:before, :id) ORDER BY r.round DESC, r.id DESC LIMIT :n"

/* The records that meet either condition, each of which has an index of its own. */
#define SELECT_EITHER(one, other)                                                                            \
    "SELECT * FROM (" SELECT_RECORDS(one LATEST_FIRST) ") a UNION ALL "                                      \
                                                       "SELECT * FROM (" SELECT_RECORDS(                     \
                                                           other LATEST_FIRST) ") b ORDER BY 2 DESC, 1 DESC"

/* How far the rounds have got. */
typedef struct {
    Rounds rounds;
    GHashTable *undelivered; /* The most serious Undelivered of each file, by its name. */
    Strs waiting, stopped;   /* The names of those that are on their way, and of the others. */
} Progress;

/* By each name that a side's copy has and its file does not, the file's. */
static GHashTable *names_of_files(Work *work, const UndeliveredList *list)
{
    GHashTable *files = arena_table(work->arena);
    if (list->n == 0)
        return files;
    Strs names = {0};
    for (size_t i = 0; i < list->n; i++)
        list_add(work->arena, &names, str_of(list->items[i].name));
    Rows rows =
        db_query(work->tx,
                 "SELECT n.name, f.name FROM trip_file_names n CROSS JOIN trip_files f "
                 "WHERE n.flow = :flow AND n.name IN :names AND f.flow = n.flow AND f.round = n.round",
                 work->flow, db_texts(&names));
    for (const char *copy, *file; rows_next(&rows, &copy, &file);)
        g_hash_table_insert(files, (void *)copy, (void *)file);
    return files;
}

static Progress read_progress(Work *work)
{
    Progress progress = {.rounds = records_rounds(work), .undelivered = arena_table(work->arena)};
    UndeliveredList list = work_undelivered(work, &(Strs){&FILE_KEY, 1});
    GHashTable *files = names_of_files(work, &list);
    for (Undelivered *one = list.items; one < list.items + list.n; one++) {
        if (g_hash_table_contains(files, one->name))
            one->name = g_hash_table_lookup(files, one->name);
        const Undelivered *worst = g_hash_table_lookup(progress.undelivered, one->name);
        if (!worst || one->state > worst->state)
            g_hash_table_insert(progress.undelivered, (void *)one->name, one);
    }
    GHashTableIter each;
    g_hash_table_iter_init(&each, progress.undelivered);
    for (const Undelivered *file; g_hash_table_iter_next(&each, NULL, (void **)&file);) {
        Strs *names = file->state == OUTPUT_WAITING ? &progress.waiting : &progress.stopped;
        list_add(work->arena, names, str_of(file->name));
    }
    return progress;
}

#define IN_FILES(names) "r.round IN (SELECT round FROM trip_files WHERE flow = :flow AND name IN " names ")"

/* At least those that the filter wants. */
static Rows select_records(Work *work, const RecordFilter *filter, const Progress *progress)
{
    Tx *tx = work->tx;
    const char *flow = work->flow;
    int64_t n = filter->limit, before = filter->before_round ? filter->before_round : INT64_MAX,
            id = filter->before_id;
    if (filter->trips)
        return db_query(tx, SELECT_RECORDS("r.trip IN :trips ORDER BY unindexed(r.round) DESC, r.id DESC"),
                        flow, db_texts(filter->trips));
    switch (filter->status) {
    case RECORD_NEW:
        return db_query(tx, SELECT_RECORDS("r.round = :round" LATEST_FIRST), flow,
                        PARAM(round, progress->rounds.open), before, id, n);
    case RECORD_PROCESSING:
        return db_query(tx,
                        SELECT_EITHER("r.round = :round AND (unindexed(r.outcome) < 2 OR r.trimmed = 1)",
                                      "r.outcome = 1 AND " IN_FILES(":waiting")),
                        flow, PARAM(round, progress->rounds.closed), before, id, n,
                        db_texts(&progress->waiting));
    case RECORD_SUCCESS:
        return db_query(
            tx,
            SELECT_RECORDS("(unindexed(r.outcome) = 2 OR (unindexed(r.outcome) = 1 AND f.name IS NOT NULL "
                           "AND NOT (f.name IN :waiting OR f.name IN :stopped)))" LATEST_FIRST),
            flow, db_texts(&progress->waiting), db_texts(&progress->stopped), before, id, n);
    case RECORD_FAILURE:
        return db_query(tx, SELECT_EITHER("r.outcome = 3", "r.outcome = 1 AND " IN_FILES(":stopped")), flow,
                        before, id, n, db_texts(&progress->stopped));
    default:
        return db_query(tx, SELECT_RECORDS("1 = 1" LATEST_FIRST), flow, before, id, n);
    }
}

typedef struct {
    int64_t id, round, created, queued, delivery;
    int outcome;
    bool trimmed, partly;
    const char *cause, *trip, *schedule, *trip_id, *file, *delivery_state;
    const Undelivered *undelivered; /* NULL if it has no file, or that has been delivered everywhere. */
} RecordRow;

static RecordStatus status_of(const RecordRow *row, Rounds rounds)
{
    bool awaits_file = row->trimmed && row->round == rounds.closed;
    if (row->outcome == OUTCOME_FAILED && !awaits_file)
        return RECORD_FAILURE;
    if (row->round == rounds.open)
        return RECORD_NEW;
    if (row->undelivered)
        return row->undelivered->state == OUTPUT_WAITING ? RECORD_PROCESSING : RECORD_FAILURE;
    return row->round == rounds.closed && row->outcome != OUTCOME_NOTHING_TO_SEND ? RECORD_PROCESSING
                                                                                  : RECORD_SUCCESS;
}

static const char *cause_of(const RecordRow *row, Arena *arena)
{
    const Undelivered *file = row->undelivered;
    if (row->cause || !file || file->state == OUTPUT_WAITING)
        return row->cause;
    const char *to = file->partner ? arena_printf(arena, "%s (%s)", file->partner, file->to) : file->to;
    if (file->state == OUTPUT_DISCARDED)
        return arena_printf(arena, "Its file for %s was discarded. Send the trip again.", to);
    return arena_printf(arena, "Its file was refused by %s: %s", to,
                        file->cause ? file->cause : "no reason was given");
}

static json_t *record_to_json(Work *work, const RecordRow *row, RecordStatus status)
{
    OutputState state = row->undelivered ? row->undelivered->state : OUTPUT_DELIVERED;
    return json_pack(
        "{sI sI ss ss ss? ss? ss so ss? ss? so ss? sb so ss?}", "id", (json_int_t)row->id, "round",
        (json_int_t)row->round, "flow", work->flow, "key", row->trip, "schedule", row->schedule, "trip_id",
        row->trip_id, "status", record_status_names[status], "created", json_time(row->created, work->arena),
        "file", row->file, "file_state", row->file ? output_state_names[state] : NULL, "queued",
        json_time(row->queued, work->arena), "cause", cause_of(row, work->arena), "trip_failed",
        row->outcome == OUTCOME_FAILED && !row->partly, "delivery",
        row->delivery ? json_integer(row->delivery) : json_null(), "delivery_state", row->delivery_state);
}

json_t *records_list(Work *work, const RecordFilter *filter)
{
    Progress progress = read_progress(work);
    Rows rows = select_records(work, filter, &progress);
    LIST_OF(json_t *) latest = {0};
    int64_t looked_up = 0;
    const char *delivery_state = NULL;
    for (RecordRow row; (int64_t)latest.n < filter->limit &&
                        rows_next(&rows, &row.id, &row.round, &row.outcome, &row.trimmed, &row.partly,
                                  &row.created, &row.cause, &row.trip, &row.schedule, &row.trip_id, &row.file,
                                  &row.queued, &row.delivery);) {
        row.undelivered = row.file ? g_hash_table_lookup(progress.undelivered, row.file) : NULL;
        RecordStatus status = status_of(&row, progress.rounds);
        if (filter->status != RECORD_ANY && filter->status != status)
            continue;
        /* A file's records come together, so one look serves them all. */
        if (row.delivery && row.delivery != looked_up) {
            looked_up = row.delivery;
            delivery_state = work_delivery_state(work, row.delivery);
        }
        row.delivery_state = row.delivery ? delivery_state : NULL;
        list_add(work->arena, &latest, record_to_json(work, &row, status));
    }
    json_t *list = json_array();
    while (latest.n > 0)
        json_array_append_new(list, latest.items[--latest.n]);
    return list;
}
