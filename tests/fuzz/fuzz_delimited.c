/* Delimited and quote-comma files, and sheets with a header. */
#include "records.h"

const void *fuzz_prepare(Arena *lasting)
{
    return readings_of(CHOICES("layout: air", "{layout: air, encoding: windows-1252, decimal: comma}",
                               "layout: examples/air/houses.yaml", "layout: loads", "layout: moves"),
                       lasting);
}

void fuzz_try(const void *prepared, Str bytes, Arena *arena)
{
    check_records(reading_for(prepared, bytes), bytes, WRITE_CSV, arena);
}
