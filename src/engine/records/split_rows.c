#include "engine/records/split_rows.h"

#include "engine/records/excerpt.h"

#include <inttypes.h>

/* A note whose value is a member. */
#define NAMED_LATER "later"

typedef struct {
    Arena *arena;
    GHashTable *numbers; /* Of each key, from 1. */
    Strs keys;
    Gathering rows;
    GHashTable *holders;     /* For each member, the number of the last key that has it. */
    GHashTable *named_later; /* For a key that has members in common with later ones, Headers that say so. */
} Groups;

/* Returns the key's number. */
static size_t note_row(Groups *groups, const char *key, const Record *record, bool copy)
{
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(groups->numbers, key));
    if (number == 0) {
        list_add(groups->arena, &groups->keys, arena_copy(groups->arena, str_of(key)));
        number = groups->keys.n;
        g_hash_table_insert(groups->numbers, (void *)groups->keys.items[number - 1].p,
                            GSIZE_TO_POINTER(number));
    }
    gathering_add(&groups->rows, number - 1, copy ? arena_copy(groups->arena, record->raw) : record->raw,
                  record->line);
    return number;
}

static void note_member(Groups *groups, const char *member, size_t number)
{
    size_t holder = GPOINTER_TO_SIZE(g_hash_table_lookup(groups->holders, member));
    if (number > holder)
        g_hash_table_insert(groups->holders, (void *)arena_strdup(groups->arena, member),
                            GSIZE_TO_POINTER(number));
    if (holder == 0 || holder == number)
        return;

    const char *earlier = groups->keys.items[MIN(holder, number) - 1].p;
    Headers *notes = g_hash_table_lookup(groups->named_later, earlier);
    if (!notes) {
        notes = arena_make(groups->arena, Headers, 1);
        g_hash_table_insert(groups->named_later, (void *)earlier, notes);
    }
    list_add(groups->arena, notes, (Header){NAMED_LATER, arena_strdup(groups->arena, member)});
}

static void emit_groups(const Groups *groups, const Reader *reader, const char *remark, Splitter *splitter)
{
    Excerpt excerpt = excerpt_new(groups->arena);
    for (size_t i = 0; i < groups->keys.n; i++) {
        excerpt_start(&excerpt,
                      (ExcerptForm){.utf8 = reader_raw_is_utf8(reader), .records = reader_form(reader)});
        excerpt_add(&excerpt, reader_preamble(reader), 1);
        excerpt_add_gathered(&excerpt, &groups->rows, i);
        Part part = excerpt_part(&excerpt, groups->keys.items[i]);
        const Headers *later = g_hash_table_lookup(groups->named_later, part.key.p);
        if (later)
            part.context.notes = *later;
        if (remark)
            list_add(groups->arena, &part.context.notes, (Header){remark, ""});
        if (!splitter_emit(splitter, part))
            return;
    }
}

void split_rows(RowSplit *split, Splitter *splitter, Problems *problems)
{
    const Message *file = split->file;
    if (message_is_json(file)) {
        splitter_emit(splitter, (Part){.key = STR(""), .context = UTF8_CONTEXT, .body = file->body});
        return;
    }
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Input) input = input_from_memory(file->file, file->body);
    g_autoptr(Reader) reader = reader_new(split->reading, input, 0);
    Groups groups = {.arena = arena,
                     .numbers = arena_table(arena),
                     .rows = gathering_new(arena),
                     .holders = arena_table(arena),
                     .named_later = arena_table(arena)};
    Problems unheard = {.arena = scratch};
    for (const Record *record; (record = reader_next(reader, &unheard));) {
        split->member = NULL;
        const char *key = split->key_of(split, reader, record, scratch, problems);
        if (problems->errors > 0)
            return;
        if (!record->same_row) {
            size_t number =
                note_row(&groups, key ? key : arena_printf(scratch, "%s:%" PRId64, file->file, record->line),
                         record, reader_raw_is_utf8(reader));
            if (split->member)
                note_member(&groups, split->member, number);
        }
        arena_reset(scratch);
        unheard = (Problems){.arena = scratch};
    }
    for (size_t i = 0; i < unheard.n; i++)
        problem_copy(problems, &unheard.items[i]);
    if (!reader_refused(reader))
        emit_groups(&groups, reader, split->remark, splitter);
}

Strs split_rows_named_later(const Message *message, Arena *arena)
{
    Strs members = {0};
    const Headers *notes = &message->context.notes;
    for (size_t i = 0; i < notes->n; i++)
        if (g_str_equal(notes->items[i].name, NAMED_LATER))
            list_add(arena, &members, str_of(notes->items[i].value));
    return members;
}
