/* From a file to messages, one for each trip, and from a message to its change. */
#include "flow/trips/hub/hub.h"

#include "engine/excerpt.h"
#include "flow/trips/json.h"
#include "flow/trips/sheet.h"
#include "format/json_text.h"

#include <inttypes.h>

static const ProblemDef NOT_ONE_TRIP = {
    "not-one-trip", "Leave only this case's trip in it, and send any others as a new file."};

typedef struct {
    const TripRules *rules;
    const char *file;
    Arena *arena;
    GHashTable *numbers; /* Of each key, from 1. */
    Strs keys;
    Gathering trips;
    bool names_our_depot;
} Split;

/* A row that names no trip goes by its place. */
static void note_row(Split *split, const Record *record, bool copy, Arena *scratch)
{
    const char *key = sheet_row_key(split->rules, record, scratch);
    key = key ? key : arena_printf(scratch, "%s:%" PRId64, split->file, record->line);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(split->numbers, key));
    if (number == 0) {
        list_add(split->arena, &split->keys, arena_copy(split->arena, str_of(key)));
        number = split->keys.n;
        g_hash_table_insert(split->numbers, (void *)split->keys.items[number - 1].p,
                            GSIZE_TO_POINTER(number));
    }
    gathering_add(&split->trips, number - 1, copy ? arena_copy(split->arena, record->raw) : record->raw,
                  record->line);
}

/* Rows are not judged here: prepare reads each trip's again, and reports then. */
static bool gather(Split *split, Reader *reader, Problems *problems)
{
    g_autoptr(Arena) scratch = arena_new();
    Problems unheard = {.arena = scratch};
    for (const Record *record; (record = reader_next(reader, &unheard));) {
        if (!sheet_check_columns(split->rules, reader, record, split->file, problems))
            return false;
        note_row(split, record, reader_raw_is_utf8(reader), scratch);
        if (!split->names_our_depot)
            split->names_our_depot =
                g_str_equal(sheet_row_depot(split->rules, record, scratch), split->rules->depot);
        arena_reset(scratch);
        unheard = (Problems){.arena = scratch};
    }
    for (size_t i = 0; i < unheard.n; i++)
        problem_copy(problems, &unheard.items[i]);
    return !reader_refused(reader);
}

void trips_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems)
{
    if (looks_like_json(file->body)) {
        splitter_emit(splitter, (Part){STR(""), STR("utf8 "), file->body});
        return;
    }
    const TripRules *rules = &((const TripSettings *)settings)->rules;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Input) input = input_from_memory(file->file, file->body);
    g_autoptr(Reader) reader = reader_new(&rules->reading, input, 0);
    Split split = {rules, file->file, arena, arena_table(arena), .trips = gathering_new(arena)};
    if (!gather(&split, reader, problems))
        return;

    Excerpt excerpt = excerpt_new(arena);
    for (size_t i = 0; i < split.keys.n; i++) {
        excerpt_start(&excerpt, (ExcerptForm){.utf8 = reader_raw_is_utf8(reader)});
        excerpt_add(&excerpt, reader_preamble(reader), 1);
        excerpt_add_gathered(&excerpt, &split.trips, i);
        g_string_append(excerpt.context, split.names_our_depot ? "" : FOREIGN_SHEET);
        if (!splitter_emit(splitter, excerpt_part(&excerpt, split.keys.items[i])))
            return;
    }
}

static Change *read_rows(const TripRules *rules, Message *message, Arena *arena)
{
    ExcerptContext context = excerpt_context(message, arena);
    g_autoptr(Input) input = input_from_memory(message->file, message->body);
    Changes changes = {0};
    if (!sheet_read_changes(rules, input, &context, &changes, &message->problems))
        return NULL;
    if (changes.n > 1)
        problem_add(&message->problems, &NOT_ONE_TRIP, (Place){message->file}, "It has rows of %zu trips.",
                    changes.n);
    return changes.n == 1 ? changes.items[0] : NULL;
}

/* A change to a part has a key of its own, since it does not replace a whole trip in the hospital. */
static const char *key_of(const Change *change, Arena *arena)
{
    if (change->kind == CHANGE_PUT_ORDER || change->kind == CHANGE_DELETE_ORDER)
        return key_under(change->trip, change->orders.items[0].oms_ref, arena);
    if (change->kind == CHANGE_HEADING && !change->refused)
        return key_under(change->trip, "", arena);
    return change->trip;
}

void trips_prepare(const void *settings, Message *message, Arena *arena)
{
    const TripRules *rules = &((const TripSettings *)settings)->rules;
    Change *change = message->value =
        looks_like_json(message->body)
            ? change_from_json(rules, message->body, message->file, &message->problems)
            : read_rows(rules, message, arena);
    if (change)
        message->references = change->names;
    if (change && change->trip)
        message->key = str_of(key_of(change, arena));
}
