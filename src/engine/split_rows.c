#include "engine/split_rows.h"

#include "engine/excerpt.h"

#include <inttypes.h>

typedef struct {
    Arena *arena;
    GHashTable *numbers; /* Of each key, from 1. */
    Strs keys;
    Gathering rows;
} Groups;

static void note_row(Groups *groups, const char *key, const Record *record, bool copy)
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
}

static void emit_groups(const Groups *groups, const Reader *reader, const char *remark, Splitter *splitter)
{
    Excerpt excerpt = excerpt_new(groups->arena);
    for (size_t i = 0; i < groups->keys.n; i++) {
        excerpt_start(&excerpt, (ExcerptForm){.utf8 = reader_raw_is_utf8(reader)});
        excerpt_add(&excerpt, reader_preamble(reader), 1);
        excerpt_add_gathered(&excerpt, &groups->rows, i);
        if (remark)
            g_string_append_printf(excerpt.context, "%s ", remark);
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
    Groups groups = {arena, arena_table(arena), .rows = gathering_new(arena)};
    Problems unheard = {.arena = scratch};
    for (const Record *record; (record = reader_next(reader, &unheard));) {
        const char *key = split->key_of(split, reader, record, scratch, problems);
        if (problems->errors > 0)
            return;
        if (!record->same_row)
            note_row(&groups, key ? key : arena_printf(scratch, "%s:%" PRId64, file->file, record->line),
                     record, reader_raw_is_utf8(reader));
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
