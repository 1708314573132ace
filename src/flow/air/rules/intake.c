#include "flow/air/rules/intake.h"

#include "flow/air/rules/imp_file.h"
#include "flow/air/rules/manifest.h"
#include "flow/air/rules/stray.h"
#include "format/records/slices.h"

static const ProblemDef REPEATED = {"repeated-record", "Give the house one GDS, with all of its pieces."};

/* What some records of a house come to. */
typedef struct {
    Parts parts;
    bool from_fhl; /* Its latest MAN is. */
} Content;

/* A house's GDS records in the file at hand, as hashes. */
typedef struct {
    uint32_t first, last;
    uint32_t line; /* Of the first; 0 while there is none. */
} GoodsSeen;

typedef struct {
    const char *file; /* Where its first record that loaded stands. NULL while none has. */
    uint32_t line;
    GoodsSeen goods;
    Content loaded, pending;
    bool in_hand; /* The file at hand has records of it, which are pending. */
    bool spoiled; /* One of those is bad. */
} Standing;

typedef struct {
    House loaded, pending;
} Kept;

struct Intake {
    const AirRules *rules;
    IntakeMode mode;
    Arena *arena;
    Problems *problems;

    KeyIndex *keys;
    GArray *standings; /* By the key's number, as is `kept`. */
    LIST_OF(Kept) kept;
    int64_t records;
    Strs references;
    Replies replies;
    Refusals unnumbered; /* For their own numbers. */
    LIST_OF(Stray) strays;

    const char *file;
    GArray *in_hand; /* The numbers of the file's houses. */
};

Intake *intake_new(const AirRules *rules, IntakeMode mode, Arena *arena, Problems *problems)
{
    Intake *intake = arena_make(arena, Intake, 1);
    *intake = (Intake){rules,
                       mode,
                       arena,
                       problems,
                       .keys = key_index_new(arena),
                       .standings = arena_array(arena, sizeof(Standing)),
                       .in_hand = arena_array(arena, sizeof(guint))};
    return intake;
}

static Standing *standing_of(const Intake *intake, size_t number)
{
    return &g_array_index(intake->standings, Standing, number);
}

static void refer(Intake *intake, Str reference)
{
    if (intake->mode == INTAKE_KEEP && reference.n > 0)
        list_add(intake->arena, &intake->references, arena_copy(intake->arena, reference));
}

static void refer_to_house(Intake *intake, const HouseKey *key)
{
    refer(intake, key_master(key));
    refer(intake, key_house(key));
}

/* Returns the number of the house that has a record on this line. */
static guint take_in_hand(Intake *intake, const HouseKey *key, int64_t line)
{
    guint number = key_index_number(intake->keys, key);
    if (number == intake->standings->len) {
        g_array_set_size(intake->standings, number + 1);
        refer_to_house(intake, key);
        if (intake->mode == INTAKE_KEEP)
            list_add(intake->arena, &intake->kept, (Kept){.pending.key = *key});
    }

    Standing *standing = standing_of(intake, number);
    if (!standing->in_hand) {
        standing->in_hand = true;
        standing->line = standing->file ? standing->line : (uint32_t)line;
        g_array_append_val(intake->in_hand, number);
    }
    return number;
}

static void refuse_unnumbered(Intake *intake, Str master, Str number)
{
    if (intake->mode != INTAKE_KEEP || master.n == 0)
        return;
    Arena *arena = intake->arena;
    const char *name = number.n > 0 ? arena_visible(arena, str_head(number, 4 * MAX_HOUSE_NUMBER))
                                    : arena_printf(arena, "with no number in %s", intake->file);
    refer(intake, master);
    list_add(arena, &intake->unnumbered,
             (Refusal){.master = arena_copy(arena, master), .number = str_of(name)});
}

static void content_add(Content *content, Content later)
{
    content->parts |= later.parts;
    if (later.parts & PART_MANIFEST)
        content->from_fhl = later.from_fhl;
}

/* Only at the end of a file is it known which of its houses load. */
static void settle(Intake *intake, bool refused)
{
    for (guint i = 0; i < intake->in_hand->len; i++) {
        guint number = g_array_index(intake->in_hand, guint, i);
        Standing *standing = standing_of(intake, number);
        bool loads = !refused && !standing->spoiled;
        if (loads) {
            standing->file = standing->file ? standing->file : intake->file;
            content_add(&standing->loaded, standing->pending);
        }
        *standing = (Standing){.file = standing->file, .line = standing->line, .loaded = standing->loaded};

        if (intake->mode == INTAKE_KEEP) {
            Kept *kept = &intake->kept.items[number];
            if (loads)
                kept->loaded = house_merge(&kept->loaded, &kept->pending, intake->arena);
            kept->pending = (House){.key = kept->pending.key};
        }
    }
    g_array_set_size(intake->in_hand, 0);
}

/* Manifests */

/* The key stands first in a record, so its warnings go before the record's problems from `first` on. */
static void warn_of_key(Reader *reader, Problems *problems, size_t first)
{
    size_t others = problems->n - first;
    reader_warn_of_key(reader, problems);
    for (size_t i = first; others > 0 && i + others < problems->n; i++) {
        Problem warning = problems->items[i + others];
        memmove(&problems->items[i + 1], &problems->items[i], others * sizeof warning);
        problems->items[i] = warning;
    }
}

static void take_keyless(Intake *intake, const Record *record)
{
    if (intake->mode != INTAKE_KEEP || record->same_row)
        return;
    const AirRules *rules = intake->rules;
    Arena *arena = intake->arena;
    Stray stray = stray_read(rules, record, intake->problems, key_index_last(intake->keys), arena);
    if (stray.house.n > 0) {
        refer(intake, stray.house);
        list_add(arena, &intake->strays, stray);
    } else {
        refuse_unnumbered(intake, manifest_master(rules, record, arena),
                          manifest_as_written(rules, record, rules->key.house, intake->problems));
    }
}

static GoodsSeen goods_of(const AirRules *rules, const Record *record)
{
    uint64_t hash = 0;
    for (size_t i = rules->reading.layout->n_common; i < record->type->n_fields; i++) {
        FieldKind kind = record->type->fields[i].kind;
        Str value = record->values[i];
        if (value.n > 0)
            hash =
                str_hash(kind == KIND_WHOLE || kind == KIND_NUMBER ? figure_essence(value) : value, hash + i);
    }
    return (GoodsSeen){.first = (uint32_t)hash, .last = (uint32_t)hash, .line = (uint32_t)record->line};
}

/* `later` follow those that the house has had from this file. */
static void add_goods(Intake *intake, guint number, GoodsSeen later)
{
    Standing *standing = standing_of(intake, number);
    if (standing->goods.line == 0) {
        standing->goods = later;
        return;
    }
    if (standing->goods.last != later.first) {
        Str house = key_house(key_index_key(intake->keys, number));
        problem_add(intake->problems, &REPEATED, (Place){intake->file, later.line, "HouseAirWayBill", house},
                    "The file has given this house other pieces, weight or goods already.");
        standing->spoiled = true;
    }
    standing->goods.last = later.last;
}

static void take_record(Intake *intake, const Record *record)
{
    const AirRules *rules = intake->rules;
    bool good = manifest_check_sender(rules, record, intake->file, intake->problems) && !record->bad;
    intake->records++;
    if (intake->mode == INTAKE_KEEP)
        refer(intake, manifest_tracking_id(rules, record));

    HouseKey key;
    if (!manifest_key(rules, record, &key)) {
        take_keyless(intake, record);
        return;
    }
    guint number = take_in_hand(intake, &key, record->line);
    Standing *standing = standing_of(intake, number);
    standing->spoiled |= !good;
    Parts part = good ? manifest_part(rules, record) : 0;
    if (part == PART_GOODS)
        add_goods(intake, number, goods_of(rules, record));
    if (standing->spoiled)
        return;

    content_add(&standing->pending, (Content){.parts = part});
    if (intake->mode == INTAKE_KEEP)
        manifest_add(rules, record, intake->file, &intake->kept.items[number].pending, intake->arena);
}

/* Returns false if the whole file is refused. */
static bool keep_manifest(Intake *intake, Input *input, Progress *progress)
{
    Problems *problems = intake->problems;
    g_autoptr(Reader) reader = reader_new(&intake->rules->reading, input, READER_DEFER_KEY_WARNINGS);
    size_t first_problem = problems->n;
    for (const Record *record; (record = reader_next(reader, problems)); first_problem = problems->n) {
        guint houses = intake->standings->len;
        take_record(intake, record);
        if (intake->standings->len > houses)
            warn_of_key(reader, problems, first_problem);
        if (progress && intake->records % 8192 == 0)
            progress_show(progress, input->offset);
    }
    return !reader_refused(reader);
}

/* Where only counts are kept, each core rolls up a slice of the file, and their houses are then joined. */
typedef struct {
    Intake *intake;
    Problems key_warnings;
    Ints owners; /* The house of each of those. */
} Share;

static void *begin_share(void *model)
{
    const Intake *whole = model;
    Arena *arena = arena_child(whole->arena);
    Share *share = arena_make(arena, Share, 1);
    *share = (Share){intake_new(whole->rules, INTAKE_COUNT, arena, NULL), {.arena = arena}};
    share->intake->file = whole->file;
    return share;
}

static void take_in_share(void *state, Reader *reader, const Record *record, Problems *problems)
{
    Share *share = state;
    guint houses = share->intake->standings->len;
    share->intake->problems = problems;
    take_record(share->intake, record);
    if (share->intake->standings->len > houses)
        reader_warn_of_key(reader, &share->key_warnings);
    while (share->owners.n < share->key_warnings.n)
        list_add(share->intake->arena, &share->owners, houses);
}

static void join_share(Intake *intake, const Share *share, int64_t shift)
{
    enum { AHEAD = 12 };
    const Intake *its = share->intake;
    intake->records += its->records;
    for (size_t i = 0, warning = 0; i < its->standings->len; i++) {
        key_index_prefetch(intake->keys, key_index_key(its->keys, MIN(i + AHEAD, its->standings->len - 1)));
        const Standing *found = standing_of(its, i);
        guint houses = intake->standings->len;
        guint number = take_in_hand(intake, key_index_key(its->keys, i), found->line + shift);
        standing_of(intake, number)->spoiled |= found->spoiled;
        content_add(&standing_of(intake, number)->pending, found->pending);
        GoodsSeen goods = found->goods;
        if (goods.line > 0) {
            goods.line += (uint32_t)shift;
            add_goods(intake, number, goods);
        }
        for (; warning < share->owners.n && share->owners.items[warning] == (int64_t)i; warning++) {
            share->key_warnings.items[warning].line += shift;
            if (number == houses)
                problem_copy(intake->problems, &share->key_warnings.items[warning]);
        }
    }
}

static bool count_manifest(Intake *intake, Input *input, Progress *progress)
{
    g_autoptr(Arena) scratch = arena_new();
    Problems found = {.arena = scratch};
    SliceReader handler = {begin_share, take_in_share,
                           &(Intake){intake->rules, .arena = scratch, .file = intake->file},
                           READER_DEFER_KEY_WARNINGS, progress};
    Sliced read = slices_read(&intake->rules->reading, input, &handler, &found);
    size_t n_houses = 0;
    for (size_t i = 0; i < read.slices.n; i++)
        n_houses += ((const Share *)read.slices.items[i].state)->intake->standings->len;
    key_index_make_room(intake->keys, n_houses);
    for (size_t i = 0; i < read.slices.n; i++)
        join_share(intake, read.slices.items[i].state, read.slices.items[i].shift);
    for (size_t i = 0; i < found.n; i++)
        problem_copy(intake->problems, &found.items[i]);
    return !read.refused;
}

/* Cargo-IMP */

static void take_fhl_house(Intake *intake, const FhlHouse *found)
{
    intake->records += (int64_t)MAX(found->house.records.n, 1);
    if (!found->keyed) {
        refuse_unnumbered(intake, fhl_master_number(found->master.text), found->number);
        return;
    }
    guint number = take_in_hand(intake, &found->house.key, found->text.number);
    Standing *standing = standing_of(intake, number);
    standing->spoiled |= found->bad;
    content_add(&standing->pending, (Content){house_parts(&found->house), .from_fhl = true});
    for (size_t i = 0; intake->mode == INTAKE_KEEP && i < found->house.records.n; i++)
        list_add(intake->arena, &intake->kept.items[number].pending.records, found->house.records.items[i]);
}

static void take_reply(Intake *intake, Reply reply)
{
    intake->records++;
    if (reply.master.n == 0 && !reply.answers_fwb)
        return;
    refer(intake, reply.master);
    if (reply.keyed)
        refer(intake, key_house(&reply.key));
    reply.reason = arena_strdup(intake->arena, reply.reason);
    list_add(intake->arena, &intake->replies, reply);
}

/* Returns false if the whole file is refused. */
static bool read_imp(Intake *intake, Input *input)
{
    g_autoptr(Arena) scratch = arena_new();
    Arena *arena = intake->mode == INTAKE_KEEP ? intake->arena : scratch;
    size_t earlier_replies = intake->replies.n;
    ImpFile imp = imp_file_open(&intake->rules->reading, input, intake->arena, intake->problems);
    for (ImpItem item; imp_file_next(&imp, &item, arena, intake->problems); arena_reset(scratch)) {
        if (item.is_reply)
            take_reply(intake, item.reply);
        else
            take_fhl_house(intake, &item.found);
    }
    if (imp.refused)
        intake->replies.n = earlier_replies;
    return !imp.refused;
}

void intake_read(Intake *intake, Input *input, Progress *progress)
{
    intake->file = arena_strdup(intake->arena, input->name);
    bool is_manifest = intake->rules->reading.form.delimiter || imp_file_kind(input) == IMP_NONE;
    bool sound = !is_manifest                  ? read_imp(intake, input)
                 : intake->mode == INTAKE_KEEP ? keep_manifest(intake, input, progress)
                                               : count_manifest(intake, input, progress);
    settle(intake, !sound);
}

/* Results */

IntakeTally intake_tally(Intake *intake)
{
    IntakeTally tally = {.records = intake->records};
    for (size_t i = 0; i < intake->standings->len; i++) {
        const Standing *standing = standing_of(intake, i);
        Parts lacking = standing->loaded.from_fhl ? 0 : intake->rules->required & ~standing->loaded.parts;
        if (!standing->file) {
            tally.rejected++;
        } else if (lacking) {
            tally.incomplete++;
            parts_warn(lacking, key_house(key_index_key(intake->keys, i)), standing->file, standing->line,
                       intake->problems);
        } else {
            tally.complete++;
        }
    }
    return tally;
}

Houses intake_houses(const Intake *intake)
{
    Houses houses = {0};
    for (size_t i = 0; i < intake->kept.n; i++)
        if (standing_of(intake, i)->file)
            list_add(intake->arena, &houses, intake->kept.items[i].loaded);
    return houses;
}

static void add_strays(const Intake *intake, Refusals *refusals)
{
    const StrayFinder *finder = stray_finder_new(intake->keys, intake->arena);
    for (const Stray *stray = intake->strays.items; stray < intake->strays.items + intake->strays.n;
         stray++) {
        HouseKey key;
        if (stray_find_key(finder, stray, &key))
            list_add(
                intake->arena, refusals,
                (Refusal){.master = arena_copy(intake->arena, key_master(&key)), .number = stray->house});
    }
}

Refusals intake_refusals(const Intake *intake)
{
    Refusals refusals = {0};
    for (size_t i = 0; i < intake->kept.n; i++) {
        const HouseKey *key = key_index_key(intake->keys, i);
        if (!standing_of(intake, i)->file)
            list_add(intake->arena, &refusals,
                     (Refusal){.master = key_master(key), .number = key_house(key)});
    }
    for (size_t i = 0; i < intake->unnumbered.n; i++)
        list_add(intake->arena, &refusals, intake->unnumbered.items[i]);
    if (intake->strays.n > 0)
        add_strays(intake, &refusals);
    return refusals;
}

const HouseKey *intake_only_key(const Intake *intake)
{
    return intake->standings->len == 1 ? key_index_key(intake->keys, 0) : NULL;
}

Strs intake_references(const Intake *intake)
{
    return intake->references;
}

Replies intake_replies(const Intake *intake)
{
    return intake->replies;
}
