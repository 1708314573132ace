/* FTP listings: no line gives more than one entry, or a name that the server did not write. */
#include "fuzz.h"

#include "connector/ftp/entries.h"

static void require_sound(const RemoteEntries *entries, Str bytes)
{
    require((int64_t)entries->n <= count_line_ends(bytes) + 1);
    for (const RemoteEntry *entry = entries->items; entry && entry < entries->items + entries->n; entry++) {
        require(!strchr(entry->name, '\n') && memmem(bytes.p, bytes.n, entry->name, strlen(entry->name)));
        require(entry->kind != ENTRY_ABSENT && (entry->kind != ENTRY_FILE || entry->size >= 0));
    }
}

const void *fuzz_prepare(G_GNUC_UNUSED Arena *lasting)
{
    return NULL;
}

void fuzz_try(G_GNUC_UNUSED const void *prepared, Str bytes, Arena *arena)
{
    RemoteEntries facts = {0}, details = {0}, names = {0};
    entries_read_facts(bytes, arena, &facts);
    entries_read_details(bytes, arena, &details);
    entries_read_names(bytes, &details, arena, &names);
    require_sound(&facts, bytes);
    require_sound(&details, bytes);
    require_sound(&names, bytes);

    /* A file must look the same to MLST as to MLSD, or it would seem to change whenever it is fetched. */
    RemoteEntry first = entry_read_facts(bytes);
    require(facts.n == 0 || (first.kind == facts.items[0].kind && first.size == facts.items[0].size &&
                             first.time == facts.items[0].time));
}
