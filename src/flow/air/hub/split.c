/* Cuts a file into messages. Nothing is judged here: prepare reads each message again, and reports then. */
#include "flow/air/hub/hub.h"

#include "flow/air/fhl_read.h"
#include "flow/air/hub/excerpt.h"
#include "flow/air/manifest.h"
#include "flow/air/reply.h"

#include <inttypes.h>

/* A house's records may lie anywhere in the file, so each is noted and linked to the house's next. */
typedef struct {
    const char *text;
    int64_t line;
    uint32_t size;
    uint32_t next; /* 0 at the end: the first record follows none. */
} Piece;

typedef struct {
    uint32_t first, last;
} Chain;

typedef struct {
    const AirRules *rules;
    const char *file;
    Splitter *splitter;
    Arena *arena;
    Excerpt excerpt;

    Arena *scratch;
    Problems unheard; /* In `scratch`. */

    KeyIndex *keys;
    GArray *chains; /* By the key's number. */
    GArray *pieces;
} Split;

static void forget_scratch(Split *split)
{
    arena_reset(split->scratch);
    split->unheard = (Problems){.arena = split->scratch};
}

/* What names no house goes by its place. */
static Str place_key(Split *split, int64_t line)
{
    return str_of(arena_printf(split->scratch, "%s:%" PRId64, split->file, line));
}

static bool emit(Split *split, Str key)
{
    return splitter_emit(split->splitter, excerpt_part(&split->excerpt, key));
}

/* Manifests */

static void note_record(Split *split, const HouseKey *key, Str raw, int64_t line)
{
    uint32_t piece = split->pieces->len;
    g_array_append_vals(split->pieces, &(Piece){raw.p, line, (uint32_t)raw.n}, 1);

    size_t number = key_index_number(split->keys, key);
    if (number == split->chains->len) {
        g_array_append_vals(split->chains, &(Chain){piece, piece}, 1);
        return;
    }
    Chain *chain = &g_array_index(split->chains, Chain, number);
    g_array_index(split->pieces, Piece, chain->last).next = piece;
    chain->last = piece;
}

static void start_excerpt(Split *split, const Reader *reader)
{
    excerpt_start(&split->excerpt,
                  (ExcerptForm){.utf8 = reader_raw_is_utf8(reader), .records = reader_form(reader)});
    excerpt_add(&split->excerpt, reader_preamble(reader), 1);
}

/* Returns false to stop. */
static bool take_record(Split *split, const Reader *reader, const Record *record)
{
    HouseKey key;
    if (manifest_key(split->rules, record, &key)) {
        Str raw = reader_raw_is_utf8(reader) ? arena_copy(split->arena, record->raw) : record->raw;
        note_record(split, &key, raw, record->line);
        return true;
    }
    start_excerpt(split, reader);
    excerpt_add(&split->excerpt, record->raw, record->line);
    return emit(split, place_key(split, record->line));
}

static bool emit_house(Split *split, const Reader *reader, size_t number)
{
    start_excerpt(split, reader);
    uint32_t at = g_array_index(split->chains, Chain, number).first;
    do {
        const Piece *piece = &g_array_index(split->pieces, Piece, at);
        excerpt_add(&split->excerpt, (Str){piece->text, piece->size}, piece->line);
        at = piece->next;
    } while (at != 0);
    return emit(split, str_of(key_index_key(split->keys, number)->text));
}

static void split_manifest(Split *split, Input *input, Problems *problems)
{
    split->chains = arena_array(split->arena, sizeof(Chain));
    split->pieces = arena_array(split->arena, sizeof(Piece));
    split->keys = key_index_new(split->arena);

    g_autoptr(Reader) reader = reader_new(&split->rules->reading, input, READER_DEFER_KEY_WARNINGS);
    for (const Record *record; (record = reader_next(reader, &split->unheard));) {
        if (!record->same_row && !take_record(split, reader, record))
            return;
        if (split->unheard.n > 0)
            forget_scratch(split);
    }

    /* What came with no record is about the whole file. */
    for (size_t i = 0; i < split->unheard.n; i++)
        problem_copy(problems, &split->unheard.items[i]);
    for (size_t number = 0; number < split->chains->len && !reader_refused(reader); number++)
        if (!emit_house(split, reader, number))
            return;
}

/* Cargo-IMP */

static void split_fhl(Split *split, Str text)
{
    FhlReader reader = fhl_reader(split->file, text, split->rules->reading.tables);
    for (FhlHouse found; fhl_next(&reader, &found, split->scratch, &split->unheard); forget_scratch(split)) {
        excerpt_start(&split->excerpt, (ExcerptForm){.utf8 = true});
        excerpt_add(&split->excerpt, found.version.text, found.version.number);
        excerpt_add(&split->excerpt, found.master.text, found.master.number);
        excerpt_add(&split->excerpt, found.text.text, found.text.number);
        if (!emit(split, found.keyed ? str_of(found.house.key.text) : place_key(split, found.text.number)))
            return;
    }
}

static void split_replies(Split *split, Str text)
{
    ImpLines lines = imp_lines(text);
    for (Reply reply; reply_next(&lines, split->file, &reply, split->scratch, &split->unheard);
         forget_scratch(split)) {
        excerpt_start(&split->excerpt, (ExcerptForm){.utf8 = true});
        excerpt_add(&split->excerpt, reply.text.text, reply.text.number);
        Str key = reply.keyed ? reply_key(&reply.key, split->scratch) : place_key(split, reply.text.number);
        if (!emit(split, key))
            return;
    }
}

void air_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Input) input = input_from_memory(file->file, file->body);
    const AirRules *rules = &((const AirSettings *)settings)->rules;
    Split split = {rules, file->file, splitter, arena, excerpt_new(arena), scratch, {scratch}};

    ImpKind kind = imp_file_kind(input);
    if (kind == IMP_NONE)
        split_manifest(&split, input, problems);
    else if (kind == IMP_FHL)
        split_fhl(&split, imp_read_file(input, rules->reading.encoding, arena, problems));
    else
        split_replies(&split, imp_read_file(input, rules->reading.encoding, arena, problems));
}
