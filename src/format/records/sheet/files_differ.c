/* Finds what two sheets give differently, where nothing tells which is meant. Records of different types add
 * to each other, as a sheet of houses and one of their parties do. */
#include "format/records/reader/reader.h"
#include "format/records/sheet/files.h"
#include "format/records/text/row.h"

/* What the sheets say of one type of record for one key. */
typedef struct {
    const SheetFile *first, *latest;
    uint64_t first_sum, latest_sum; /* Of the hashes of its records, whatever their order. */
    const char *key;
} Versions;

typedef struct {
    const Reading *reading;
    Arena *arena, *scratch;
    GHashTable *versions;  /* By type and key. */
    GHashTable *conflicts; /* For a key, the two sheets that differ. */
} Comparison;

/* Empty if the record has none. */
static const char *key_of(const Comparison *self, const Record *record)
{
    const Reading *reading = self->reading;
    Strs values = {0};
    for (size_t i = 1; i < reading->layout->n_common; i++)
        list_add(self->scratch, &values, record->values[i]);
    for (const char *const *name = reading->key_fields; name && *name; name++) {
        int at = record_type_find_field(record->type, *name);
        list_add(self->scratch, &values, at < 0 ? STR("") : record->values[at]);
    }
    for (size_t i = 0; i < values.n; i++)
        if (values.items[i].n == 0)
            return "";
    return arena_upper(self->scratch, str_of(arena_join(self->scratch, &values, "\n"))).p;
}

/* Once a sheet has said all that it will. */
static void compare(const Comparison *self, const Versions *versions)
{
    if (versions->latest != versions->first && versions->latest_sum != versions->first_sum)
        g_hash_table_insert(self->conflicts, (void *)versions->key, g_memdup2(versions, sizeof *versions));
}

static void note_record(const Comparison *self, const SheetFile *file, const Record *record, const char *key)
{
    const char *slot = arena_printf(self->scratch, "%s\n%s", record->type->name, key);
    Versions *versions = g_hash_table_lookup(self->versions, slot);
    if (!versions) {
        versions = arena_make(self->arena, Versions, 1);
        *versions = (Versions){.first = file, .latest = file, .key = arena_strdup(self->arena, key)};
        g_hash_table_insert(self->versions, (void *)arena_strdup(self->arena, slot), versions);
    }
    if (versions->latest != file) {
        compare(self, versions);
        versions->latest = file;
        versions->latest_sum = 0;
    }
    uint64_t hash = 0;
    for (size_t i = 0; i < record->type->n_fields; i++)
        hash = str_hash(record->values[i], hash + i);
    *(file == versions->first ? &versions->first_sum : &versions->latest_sum) += hash;
}

static void note_file(const Comparison *self, const SheetFile *file)
{
    g_autoptr(Input) input = input_from_memory(file->name, str_of_string(file->text));
    g_autoptr(Reader) reader = reader_new(self->reading, input, 0);
    for (const Record *record; (record = reader_next(reader, &(Problems){.arena = self->scratch}));
         arena_reset(self->scratch)) {
        const char *key = record->type ? key_of(self, record) : "";
        if (*key)
            note_record(self, file, record, key);
    }
}

/* The file's text, with the marks. */
static Str marked_text(const Comparison *self, const SheetFile *file)
{
    GString *marked = arena_string(self->arena);
    Str rest = str_of_string(file->text);
    int64_t line = 1;
    g_autoptr(Input) input = input_from_memory(file->name, rest);
    g_autoptr(Reader) reader = reader_new(self->reading, input, 0);
    for (const Record *record; (record = reader_next(reader, &(Problems){.arena = self->scratch}));
         arena_reset(self->scratch)) {
        const Versions *conflict = record->type && !record->same_row
                                       ? g_hash_table_lookup(self->conflicts, key_of(self, record))
                                       : NULL;
        if (!conflict)
            continue;
        for (; line <= record->line; line++) {
            string_append(marked, str_cut(&rest, '\n'));
            g_string_append_c(marked, line < record->line ? '\n' : reader_delimiter(reader));
        }
        const SheetFile *other = conflict->first == file ? conflict->latest : conflict->first;
        row_append_quoted(marked, str_of(arena_printf(self->scratch, DIFFERS_MARK "%s", other->sheet)));
        g_string_append_c(marked, '\n');
    }
    string_append(marked, rest);
    return str_of_string(marked);
}

void sheet_files_mark_differences(const Reading *reading, const SheetFiles *files)
{
    if (reading->layout->n_common == 0 && !reading->key_fields)
        return;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GHashTable) conflicts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    Comparison self = {.reading = reading,
                       .arena = arena,
                       .scratch = arena_child(arena),
                       .versions = arena_table(arena),
                       .conflicts = conflicts};
    for (size_t i = 0; i < files->n; i++)
        note_file(&self, &files->items[i]);
    GHashTableIter each;
    g_hash_table_iter_init(&each, self.versions);
    for (void *versions; g_hash_table_iter_next(&each, NULL, &versions);)
        compare(&self, versions);

    for (size_t i = 0; i < files->n && g_hash_table_size(conflicts) > 0; i++) {
        Str marked = marked_text(&self, &files->items[i]);
        string_append(g_string_truncate(files->items[i].text, 0), marked);
    }
}
