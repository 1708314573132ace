/* Layouts, and what one that loads makes of sound files. */
#include "records.h"

typedef struct {
    Reading reading;
    Str samples[3];
} Prepared;

const void *fuzz_prepare(Arena *lasting)
{
    Prepared *self = arena_make(lasting, Prepared, 1);
    self->reading = reading_defaults(lasting);
    const char *const *paths =
        CHOICES("examples/air/manifest.dat", "examples/air/houses.csv", "examples/ocean/story/moves.csv");
    for (size_t i = 0; paths[i]; i++)
        self->samples[i] = str_head(sample_of(paths[i], lasting), 1024);
    return self;
}

void fuzz_try(const void *prepared, Str bytes, Arena *arena)
{
    const Prepared *self = prepared;
    Reading reading = self->reading;
    g_autoptr(GError) error = NULL;
    const Node *root = yaml_read(arena, "f", bytes, &error);
    const Layout *layout = root ? layout_from_yaml("f", root, reading.tables, arena, &error) : NULL;
    require(!layout != !error);
    if (!layout)
        return;
    reading_set_layout(&reading, layout);
    for (size_t i = 0; i < G_N_ELEMENTS(self->samples); i++)
        check_records(&reading, self->samples[i], WRITE_JSONL, arena);
}
