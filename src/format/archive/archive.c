/* Sizes are known before any memory is taken: a zip is held to those that it declares, and a gzip is expanded
 * once only to be measured. */
#include "format/archive/archive.h"

#include "base/input.h"
#include "format/archive/foreign.h"
#include "format/records/refusal.h"

#include <gio/gio.h>
#include <zip.h>

#define GZIP_START STR("\x1f\x8b")

enum { MAX_FILES = 10000 };

typedef struct {
    const char *name;
    zip_uint64_t index;
    size_t size;
    time_t modified;
} ArchiveFile;

struct Archive {
    Arena *arena;
    Str bytes;
    zip_t *zip; /* NULL for a gzip. */
    int64_t max_file, max_unzipped;
    uint64_t left; /* Of `max_unzipped`. */
    LIST_OF(ArchiveFile) files;
    char *expanded;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_t, zip_discard)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(zip_file_t, zip_fclose)

static bool refuse_damage(const char *cause, GError **error)
{
    return refusal_set(error, REFUSAL_BAD_ARCHIVE, "The archive cannot be unpacked: %s.", cause);
}

/* Counts `size` bytes towards `max_unzipped`. */
static bool spend(Archive *archive, uint64_t size, GError **error)
{
    if (size <= archive->left) {
        archive->left -= size;
        return true;
    }
    g_autofree char *limit = g_format_size_full((guint64)archive->max_unzipped, G_FORMAT_SIZE_IEC_UNITS);
    return refusal_set(error, REFUSAL_UNZIPS_TOO_FAR, "The archive expands to more than the limit of %s.",
                       limit);
}

/* gzip */

/* Expands to `out`, which has room for the size that a first call, with NULL, has measured. Gzips that were
 * joined end to end are one file. */
static bool gunzip(Archive *archive, char *out, size_t *size, GError **error)
{
    g_autoptr(GConverter) converter = G_CONVERTER(g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP));
    char piece[64 * 1024];
    *size = 0;
    for (Str rest = archive->bytes;;) {
        gsize read = 0, written = 0;
        GConverterResult result = g_converter_convert(converter, rest.p, rest.n, piece, sizeof piece,
                                                      G_CONVERTER_INPUT_AT_END, &read, &written, NULL);
        if (result == G_CONVERTER_ERROR)
            return refuse_damage("it is damaged or was cut short", error);
        if (out)
            memcpy(out + *size, piece, written);
        else if (!spend(archive, written, error))
            return false;
        *size += written;
        rest = str_skip(rest, read);
        if (result != G_CONVERTER_FINISHED)
            continue;
        /* Tapes and some transfers pad a file to a whole block. */
        while (str_starts(rest, STR("\0")))
            rest = str_skip(rest, 1);
        if (rest.n == 0)
            return true;
        g_converter_reset(converter);
    }
}

static bool list_gzip(Archive *archive, GError **error)
{
    ArchiveFile file = {0};
    if (!gunzip(archive, NULL, &file.size, error))
        return false;
    list_add(archive->arena, &archive->files, file);
    return true;
}

/* zip */

/* NULL if it is none. */
static zip_t *open_zip(Str bytes)
{
    if (!archive_may_start(bytes) || str_starts(bytes, GZIP_START))
        return NULL;
    zip_source_t *source = zip_source_buffer_create(bytes.p, bytes.n, 0, NULL);
    zip_t *zip = zip_open_from_source(source, ZIP_RDONLY, NULL);
    if (!zip)
        zip_source_free(source);
    return zip;
}

static bool is_passed_over(Str path)
{
    if (path.n == 0 || path.p[path.n - 1] == '/')
        return true;
    while (path.n > 0) {
        Str step = str_cut(&path, '/');
        bool leads_on = path.n > 0 && (str_is(step, ".") || str_is(step, ".."));
        bool hidden = str_starts(step, STR(".")) && !leads_on;
        if (hidden || str_is(step, "__MACOSX"))
            return true;
    }
    return false;
}

/* A zip's own order is often that of a folder on disk, which says nothing of which file corrects which. */
static int compare_ages(const void *a, const void *b)
{
    const ArchiveFile *x = a, *y = b;
    if (x->modified != y->modified)
        return x->modified < y->modified ? -1 : 1;
    return g_str_equal(x->name, y->name) ? (x->index > y->index) - (x->index < y->index)
                                         : strcmp(x->name, y->name);
}

static uint32_t number_at(const char *bytes)
{
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return GUINT32_FROM_LE(number);
}

/* Of zips that were joined end to end, as by an upload that appends, libzip reads one. The sign is that the
 * last directory does not end where its closing record starts. A zip64 has other records between them. */
static bool is_joined(Str bytes)
{
    enum { END_RECORD = 22, DIRECTORY_SIZE = 12, DIRECTORY_START = 16, ZIP64_LOCATOR = 20 };
    for (size_t n = END_RECORD; n + ZIP64_LOCATOR <= bytes.n; n++) {
        size_t at = bytes.n - n;
        if (!str_starts(str_skip(bytes, at), STR("PK\5\6")))
            continue;
        uint64_t start = number_at(bytes.p + at + DIRECTORY_START);
        return start + number_at(bytes.p + at + DIRECTORY_SIZE) != at &&
               !str_starts(str_skip(bytes, at - ZIP64_LOCATOR), STR("PK\6\7"));
    }
    return false;
}

static bool list_zip(Archive *archive, GError **error)
{
    if (is_joined(archive->bytes))
        return refuse_damage("it is several zips, joined end to end", error);
    zip_stat_t status;
    for (zip_uint64_t i = 0; zip_stat_index(archive->zip, i, 0, &status) == 0; i++) {
        /* Windows PowerShell puts backslashes between folders. */
        g_autofree char *path = g_strdelimit(g_strdup(status.name), "\\", '/');
        if (is_passed_over(str_of(path)))
            continue;
        if (archive->files.n == MAX_FILES)
            return refusal_set(error, REFUSAL_BAD_ARCHIVE, "The archive has more than %d files.", MAX_FILES);
        if (!spend(archive, status.size, error))
            return false;
        ArchiveFile file = {.name = arena_visible(archive->arena, str_of(path)),
                            .index = i,
                            .size = status.size,
                            .modified = status.mtime};
        list_add(archive->arena, &archive->files, file);
    }
    list_sort(&archive->files, compare_ages);
    return true;
}

/* `out` has room for a byte more than the file's size, so that its end and its checksum are seen. */
static bool unzip(const Archive *archive, const ArchiveFile *file, char *out, GError **error)
{
    g_autoptr(zip_file_t) stream = zip_fopen_index(archive->zip, file->index, 0);
    if (!stream)
        return refuse_damage(zip_strerror(archive->zip), error);
    size_t size = 0;
    zip_int64_t n = 0;
    while (size <= file->size && (n = zip_fread(stream, out + size, file->size + 1 - size)) > 0)
        size += (size_t)n;
    if (n < 0)
        return refuse_damage(zip_file_strerror(stream), error);
    return size == file->size || refuse_damage("a file has not the size that it claims", error);
}

/* A workbook in an archive is a zip that expands once more. */
static bool spend_on_workbook(Archive *archive, Str bytes, GError **error)
{
    g_autoptr(zip_t) zip = open_zip(bytes);
    zip_stat_t status;
    for (zip_uint64_t i = 0; zip && zip_stat_index(zip, i, 0, &status) == 0; i++)
        if (!spend(archive, status.size, error))
            return false;
    return true;
}

/* Either */

bool archive_may_start(Str head)
{
    return str_starts(head, GZIP_START) || str_starts(head, STR("PK\3\4")) || str_starts(head, STR("PK\5\6"));
}

bool archive_is(Str bytes)
{
    g_autoptr(zip_t) zip = open_zip(bytes);
    if (!zip)
        return str_starts(bytes, GZIP_START);
    static const char *const OFFICE_PARTS[] = {"[Content_Types].xml", "xl/workbook.xml",
                                               "META-INF/manifest.xml"};
    for (size_t i = 0; i < G_N_ELEMENTS(OFFICE_PARTS); i++)
        if (zip_name_locate(zip, OFFICE_PARTS[i], ZIP_FL_NOCASE) >= 0)
            return false;
    return !foreign_format(bytes);
}

Archive *archive_open(Str bytes, int64_t max_file, int64_t max_unzipped, GError **error)
{
    g_autoptr(Archive) archive = g_new(Archive, 1);
    *archive = (Archive){.arena = arena_new(),
                         .bytes = bytes,
                         .zip = open_zip(bytes),
                         .max_file = max_file,
                         .max_unzipped = max_unzipped,
                         .left = (uint64_t)max_unzipped};
    bool listed = archive->zip ? list_zip(archive, error) : list_gzip(archive, error);
    return listed ? g_steal_pointer(&archive) : NULL;
}

void archive_free(Archive *archive)
{
    if (!archive)
        return;
    g_clear_pointer(&archive->zip, zip_discard);
    g_free(archive->expanded);
    arena_free(archive->arena);
    g_free(archive);
}

size_t archive_count_files(const Archive *archive)
{
    return archive->files.n;
}

const char *archive_file_name(const Archive *archive, size_t file)
{
    return archive->files.items[file].name;
}

bool archive_read(Archive *archive, size_t file, Str *bytes, GError **error)
{
    ArchiveFile *entry = &archive->files.items[file];
    if (entry->size > (size_t)archive->max_file)
        return input_fail_size("What the archive holds", archive->max_file, error);
    g_free(archive->expanded);
    char *out = archive->expanded = g_malloc(entry->size + 1);
    *bytes = (Str){out, entry->size};
    bool whole = archive->zip ? unzip(archive, entry, out, error) : gunzip(archive, out, &entry->size, error);
    return whole && spend_on_workbook(archive, *bytes, error);
}
