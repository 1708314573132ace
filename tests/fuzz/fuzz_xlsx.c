/* Workbooks. A zip's checksums would stop every change at the door, so the input is the parts' XML, with a
 * form feed between one and the next, and it is zipped here. */
#include "records.h"

#include <zip.h>

static const char *const PARTS[] = {"xl/_rels/workbook.xml.rels",
                                    "xl/workbook.xml",
                                    "xl/styles.xml",
                                    "xl/strings.xml",
                                    "xl/one.xml",
                                    "xl/two.xml"};

static Str zipped(Str parts, Arena *arena)
{
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_source_keep(memory);
    zip_t *zip = zip_open_from_source(memory, ZIP_TRUNCATE, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(PARTS); i++) {
        Str part = str_cut(&parts, '\f');
        require(zip_file_add(zip, PARTS[i], zip_source_buffer(zip, part.p, part.n, 0), 0) >= 0);
        zip_set_file_compression(zip, i, ZIP_CM_STORE, 0);
    }
    zip_stat_t status;
    require(zip_close(zip) == 0 && zip_source_stat(memory, &status) == 0 && zip_source_open(memory) == 0);
    char *bytes = arena_alloc(arena, status.size);
    require(zip_source_read(memory, bytes, status.size) == (zip_int64_t)status.size);
    zip_source_close(memory);
    zip_source_free(memory);
    return (Str){bytes, status.size};
}

const void *fuzz_prepare(Arena *lasting)
{
    /* A cell may name the millionth row, and the empty ones before it count towards the limit. */
    return readings_of(CHOICES("{layout: moves, max_unzipped: 256KB}", "{layout: air, max_unzipped: 256KB}"),
                       lasting);
}

void fuzz_try(const void *prepared, Str bytes, Arena *arena)
{
    check_records(reading_for(prepared, bytes), zipped(bytes, arena), WRITE_CSV, arena);
}
