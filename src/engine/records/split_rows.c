#include "engine/records/split_rows.h"

#include "engine/records/excerpt.h"

#include <inttypes.h>

/* Starts a word of a context. The rest is a member, escaped as in a URL. */
#define NAMED_LATER "later="

typedef struct {
    Arena *arena;
    GHashTable *numbers; /* Of each key, from 1. */
    Strs keys;
    Gathering rows;
    GHashTable *holders;     /* For each member, the number of the last key that has it. */
    GHashTable *named_later; /* For a key that has members in common with later ones, words of its context. */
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
    if (!g_hash_table_contains(groups->named_later, earlier))
        g_hash_table_insert(groups->named_later, (void *)earlier, arena_string(groups->arena));
    g_autofree char *escaped = g_uri_escape_string(member, NULL, true);
    g_string_append_printf(g_hash_table_lookup(groups->named_later, earlier), NAMED_LATER "%s ", escaped);
}

static void emit_groups(const Groups *groups, const Reader *reader, const char *remark, Splitter *splitter)
{
    Excerpt excerpt = excerpt_new(groups->arena);
    for (size_t i = 0; i < groups->keys.n; i++) {
        excerpt_start(&excerpt,
                      (ExcerptForm){.utf8 = reader_raw_is_utf8(reader), .records = reader_form(reader)});
        excerpt_add(&excerpt, reader_preamble(reader), 1);
        excerpt_add_gathered(&excerpt, &groups->rows, i);
        if (remark)
            g_string_append_printf(excerpt.context, "%s ", remark);
        const GString *words = g_hash_table_lookup(groups->named_later, groups->keys.items[i].p);
        if (words)
            g_string_append(excerpt.context, words->str);
        if (!splitter_emit(splitter, excerpt_part(&excerpt, groups->keys.items[i])))
            return;
    }
}

void split_rows(RowSplit *split, Splitter *splitter, Problems *problems)
{
    const Message *file = split->file;
    if (message_is_json(file)) {
        splitter_emit(splitter, (Part){STR(""), UTF8_CONTEXT, file->body});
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

bool sheet_had_remark(const Message *message, const char *remark)
{
    for (Str rest = message->context; rest.n > 0;)
        if (str_is(str_cut(&rest, ' '), remark))
            return true;
    return false;
}

Strs sheet_members_named_later(const Message *message, Arena *arena)
{
    Strs members = {0};
    for (Str rest = message->context; rest.n > 0;) {
        Str word = str_cut(&rest, ' ');
        if (!str_starts(word, STR(NAMED_LATER)))
            continue;
        char *member = g_uri_unescape_segment(word.p + strlen(NAMED_LATER), word.p + word.n, NULL);
        list_add(arena, &members, str_of(arena_own(arena, member, g_free)));
    }
    return members;
}
