#include "format/archive/unpack.h"

#include "format/archive/archive.h"
#include "format/records/document/document.h"
#include "format/records/refusal.h"
#include "format/records/sheet/files.h"

struct Unpacker {
    Unpacking unpacking;
    Input *whole;
    enum { UNOPENED, IN_ARCHIVE, ENDED } state;
    Archive *archive;
    size_t next_file;

    Arena *arena; /* For the file at hand and its sheets. */
    SheetFiles sheets;
    size_t next_sheet;
};

static const Reading *always(const void *reading, Str workbook G_GNUC_UNUSED)
{
    return reading;
}

Unpacking unpacking_by(const Reading *reading)
{
    return (Unpacking){.max_file = reading->max_file,
                       .max_unzipped = reading->max_unzipped,
                       .reading_for = always,
                       .user = reading};
}

Unpacker *unpacker_new(Unpacking unpacking, Input *input)
{
    Unpacker *self = g_new(Unpacker, 1);
    *self = (Unpacker){.unpacking = unpacking, .whole = input, .arena = arena_new()};
    return self;
}

void unpacker_free(Unpacker *unpacker)
{
    if (!unpacker)
        return;
    arena_free(unpacker->arena);
    archive_free(unpacker->archive);
    g_free(unpacker);
}

static Input *keep_input(Unpacker *self, const char *name, Str bytes)
{
    return arena_own(self->arena, input_from_memory(name, bytes), (GDestroyNotify)input_free);
}

static Input *next_sheet(Unpacker *self)
{
    const SheetFile *sheet = &self->sheets.items[self->next_sheet++];
    return keep_input(self, sheet->name, str_of_string(sheet->text));
}

/* Gives `file`, whose window has all of any workbook; or the first of its sheets. */
static Input *file_or_first_sheet(Unpacker *self, Input *file, Problems *problems)
{
    const Unpacking *unpacking = &self->unpacking;
    if (!unpacking->reading_for || !workbook_starts(file->window) ||
        !workbook_has_several_sheets(file->window, unpacking->max_unzipped))
        return file;
    const Reading *reading = unpacking->reading_for(unpacking->user, file->window);
    if (reading && !sheet_files_of(reading, file, &self->sheets, self->arena, problems)) {
        self->sheets.n = 0;
        self->state = ENDED;
        return NULL;
    }
    return self->sheets.n > 0 ? next_sheet(self) : file;
}

static Input *next_in_archive(Unpacker *self, Problems *problems)
{
    arena_reset(self->arena);
    self->sheets = (SheetFiles){0};
    self->next_sheet = 0;
    if (self->next_file == archive_count_files(self->archive))
        return NULL;

    size_t file = self->next_file++;
    const char *inner = archive_file_name(self->archive, file);
    const char *name =
        inner ? arena_printf(self->arena, "%s/%s", self->whole->name, inner) : self->whole->name;
    Str bytes;
    g_autoptr(GError) error = NULL;
    if (archive_read(self->archive, file, &bytes, &error))
        return file_or_first_sheet(self, keep_input(self, name, bytes), problems);
    refusal_report(error, (Place){.file = name}, problems);
    self->state = ENDED;
    return NULL;
}

static Input *first_file(Unpacker *self, Problems *problems)
{
    Input *whole = self->whole;
    self->state = ENDED;
    if (!archive_may_start(input_peek(whole, 4)))
        return whole;
    Str bytes = input_peek(whole, SIZE_MAX);
    if (whole->error)
        return whole;
    if (!archive_is(bytes))
        return file_or_first_sheet(self, whole, problems);

    g_autoptr(GError) error = NULL;
    self->archive = archive_open(bytes, self->unpacking.max_file, self->unpacking.max_unzipped, &error);
    if (!self->archive) {
        refusal_report(error, (Place){.file = whole->name}, problems);
        return NULL;
    }
    if (archive_count_files(self->archive) == 0)
        document_report_empty(whole->name, problems);
    self->state = IN_ARCHIVE;
    return next_in_archive(self, problems);
}

Input *unpacker_next(Unpacker *unpacker, Problems *problems)
{
    if (unpacker->state == UNOPENED)
        return first_file(unpacker, problems);
    if (unpacker->next_sheet < unpacker->sheets.n)
        return next_sheet(unpacker);
    return unpacker->state == IN_ARCHIVE ? next_in_archive(unpacker, problems) : NULL;
}

bool unpacker_file_stands_alone(const Unpacker *unpacker)
{
    return unpacker->archive && archive_count_files(unpacker->archive) > 1 && unpacker->sheets.n == 0;
}
