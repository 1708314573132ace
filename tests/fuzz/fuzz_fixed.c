/* Fixed-width files, with widths in bytes and in characters. */
#include "records.h"

const void *fuzz_prepare(Arena *lasting)
{
    return readings_of(CHOICES("layout: air", "{layout: air, widths: characters}",
                               "{layout: air, encoding: shift_jis}", "layout: trips"),
                       lasting);
}

void fuzz_try(const void *prepared, Str bytes, Arena *arena)
{
    check_records(reading_for(prepared, bytes), bytes, WRITE_FIXED, arena);
}
