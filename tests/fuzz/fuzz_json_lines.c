/* JSON Lines, as records of a layout with types and of plain sheets. */
#include "records.h"

#include "format/json/lines.h"

const void *fuzz_prepare(Arena *lasting)
{
    return readings_of(CHOICES("{layout: air}", "{layout: moves}", "{layout: examples/air/houses.yaml}"),
                       lasting);
}

void fuzz_try(const void *prepared, Str bytes, Arena *arena)
{
    const Reading *reading = reading_for(prepared, bytes);
    json_lines_are_certain(reading->layout, bytes);
    check_records(reading, bytes, WRITE_JSONL, arena);
}
