/* Cuts a file into messages. Nothing is judged here: prepare reads each message again, and reports then. */
#include "flow/air/hub/hub.h"

#include "engine/flow.h"
#include "flow/air/rules/imp_file.h"
#include "flow/air/rules/manifest.h"
#include "flow/air/rules/stray.h"

#include <inttypes.h>

/* A manifest's record whose key cannot be read. */
typedef struct {
    Str raw;
    int64_t line;
    Stray stray;
} Keyless;

typedef struct {
    const AirRules *rules;
    const char *file;
    Splitter *splitter;
    Arena *arena;
    Excerpt excerpt;

    Arena *scratch;
    Problems unheard; /* In `scratch`. */

    KeyIndex *keys;
    Gathering houses; /* By the key's number. */
    LIST_OF(Keyless) keyless;

    /* The same for all of the file's messages. */
    ExcerptForm form;
    Str preamble;
} Split;

static void forget_scratch(Split *split)
{
    arena_reset(split->scratch);
    split->unheard = (Problems){.arena = split->scratch};
}

/* What names no house goes by its place. */
static Str place_key(Split *split, const char *start, int64_t line)
{
    return str_of(arena_printf(split->scratch, "%s%s:%" PRId64, start, split->file, line));
}

static bool emit(Split *split, Str key)
{
    return splitter_emit(split->splitter, excerpt_part(&split->excerpt, key));
}

static void note_record(Split *split, const HouseKey *key, Str raw, int64_t line)
{
    gathering_add(&split->houses, key_index_number(split->keys, key), raw, line);
}

static void start_excerpt(Split *split)
{
    excerpt_start(&split->excerpt, split->form);
    excerpt_add(&split->excerpt, split->preamble, 1);
}

static bool emit_house(Split *split, size_t number)
{
    start_excerpt(split);
    excerpt_add_gathered(&split->excerpt, &split->houses, number);
    return emit(split, str_of(key_index_key(split->keys, number)->text));
}

/* Ends the reading. Returns false to stop. */
static bool emit_houses(Split *split, bool refused, Problems *problems)
{
    /* What came with no record is about the whole file. */
    for (size_t i = 0; i < split->unheard.n; i++)
        problem_copy(problems, &split->unheard.items[i]);
    for (size_t number = 0; number < split->houses.chains->len && !refused; number++)
        if (!emit_house(split, number))
            return false;
    return !refused;
}

/* Manifests */

static void take_record(Split *split, const Reader *reader, const Record *record)
{
    split->form = (ExcerptForm){.utf8 = reader_raw_is_utf8(reader), .records = reader_form(reader)};
    split->preamble = reader_preamble(reader);
    Str raw = split->form.utf8 ? arena_copy(split->arena, record->raw) : record->raw;
    HouseKey key;
    if (manifest_key(split->rules, record, &key)) {
        note_record(split, &key, raw, record->line);
        return;
    }
    Stray stray =
        stray_read(split->rules, record, &split->unheard, key_index_last(split->keys), split->arena);
    list_add(split->arena, &split->keyless, (Keyless){.raw = raw, .line = record->line, .stray = stray});
}

/* A record whose house the file tells goes under that key, so that its case holds the master and the house's
 * next file closes it. Any other is a message of its own. Returns false to stop. */
static bool place_keyless(Split *split)
{
    if (split->keyless.n == 0)
        return true;
    const StrayFinder *finder = stray_finder_new(split->keys, split->arena);
    for (const Keyless *one = split->keyless.items; one < split->keyless.items + split->keyless.n; one++) {
        HouseKey key;
        if (stray_find_key(finder, &one->stray, &key)) {
            note_record(split, &key, one->raw, one->line);
            continue;
        }
        start_excerpt(split);
        excerpt_add(&split->excerpt, one->raw, one->line);
        if (!emit(split, place_key(split, "", one->line)))
            return false;
    }
    return true;
}

static void split_manifest(Split *split, Input *input, Problems *problems)
{
    g_autoptr(Reader) reader = reader_new(&split->rules->reading, input, READER_DEFER_KEY_WARNINGS);
    for (const Record *record; (record = reader_next(reader, &split->unheard));) {
        if (!record->same_row)
            take_record(split, reader, record);
        if (split->unheard.n > 0)
            forget_scratch(split);
    }
    bool refused = reader_refused(reader);
    if (refused || place_keyless(split))
        emit_houses(split, refused, problems);
}

/* Cargo-IMP */

/* Returns false to stop. */
static bool take_fhl_house(Split *split, const FhlHouse *found)
{
    start_excerpt(split);
    const ImpLine lines[] = {found->version, found->master, found->text};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        if (found->keyed)
            note_record(split, &found->house.key, lines[i].text, lines[i].number);
        else
            excerpt_add(&split->excerpt, lines[i].text, lines[i].number);
    }
    return found->keyed || emit(split, place_key(split, "", found->text.number));
}

static bool emit_reply(Split *split, const Reply *reply)
{
    start_excerpt(split);
    excerpt_add(&split->excerpt, reply->text.text, reply->text.number);
    return emit(split, reply->master.n > 0 ? air_reply_key(reply_subject(reply), split->scratch)
                                           : place_key(split, REPLY_KEY_START, reply->text.number));
}

/* Replies go last, since they may be about these houses. */
static void split_imp(Split *split, Input *input, Problems *problems)
{
    split->form = (ExcerptForm){.utf8 = true};
    LIST_OF(Reply) replies = {0};
    ImpFile imp = imp_file_open(&split->rules->reading, input, split->arena, &split->unheard);
    for (ImpItem item; imp_file_next(&imp, &item, split->scratch, &split->unheard); forget_scratch(split)) {
        if (item.is_reply)
            list_add(split->arena, &replies, item.reply);
        else if (!take_fhl_house(split, &item.found))
            return;
    }
    bool go_on = emit_houses(split, imp.refused, problems);
    for (size_t i = 0; go_on && i < replies.n; i++, forget_scratch(split))
        go_on = emit_reply(split, &replies.items[i]);
}

void air_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems)
{
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Input) input = input_from_memory(file->file, file->body);
    const AirRules *rules = &((const AirSettings *)settings)->rules;
    Split split = {rules, file->file, splitter, arena, excerpt_new(arena), scratch, {scratch}};
    split.keys = key_index_new(arena);
    split.houses = gathering_new(arena);

    if (imp_file_kind(input) == IMP_NONE)
        split_manifest(&split, input, problems);
    else
        split_imp(&split, input, problems);
}
