/* Zips, gzips and workbooks of several sheets, as far as the records of their files. */
#include "records.h"

#include "format/archive/unpack.h"

const void *fuzz_prepare(Arena *lasting)
{
    return settings_of(&reading_shape, "{layout: air, max_file: 64KB, max_unzipped: 256KB}", lasting);
}

void fuzz_try(const void *prepared, Str bytes, Arena *arena)
{
    const Reading *reading = prepared;
    g_autoptr(Input) input = input_from_memory("f", bytes);
    g_autoptr(Unpacker) unpacker = unpacker_new(unpacking_by(reading), input);
    Problems problems = {.arena = arena};
    size_t n_files = 0;
    for (const Input *file; (file = unpacker_next(unpacker, &problems)); n_files++) {
        require(g_str_has_prefix(file->name, input->name) && g_utf8_validate(file->name, -1, NULL));
        require(file == input || file->size <= 2 * reading->max_file);
        check_records(reading, file->window, WRITE_JSONL, arena);
    }
    require(n_files > 0 || problems.errors > 0);
    problems_shown(&problems, arena);
}
