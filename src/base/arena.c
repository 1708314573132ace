#include "base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <sys/mman.h>

enum { BLOCK_SIZE = 32 * 1024, SMALL_BLOCK_SIZE = 2 * 1024, ALIGNMENT = 8 };

typedef struct Block {
    struct Block *older;
    size_t size, used;
    _Alignas(ALIGNMENT) char bytes[];
} Block;

typedef struct Owned {
    struct Owned *older;
    void *object;
    GDestroyNotify destroy;
} Owned;

struct Arena {
    Block *blocks; /* Of the usual size; the first is being filled. */
    Block *large;  /* One allocation each. */
    Owned *owned;
};

static Block *block_new(size_t size, Block *older)
{
    Block *block = g_malloc(sizeof *block + size);
    *block = (Block){.older = older, .size = size};
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    return block;
}

static void blocks_free(Block *block)
{
    while (block) {
        Block *older = block->older;
        g_free(block);
        block = older;
    }
}

static Arena *arena_starting_with(size_t size)
{
    Arena *arena = g_new0(Arena, 1);
    arena->blocks = block_new(size, NULL);
    return arena;
}

Arena *arena_new(void)
{
    return arena_starting_with(BLOCK_SIZE);
}

Arena *arena_new_small(void)
{
    return arena_starting_with(SMALL_BLOCK_SIZE);
}

void arena_reset(Arena *arena)
{
    for (; arena->owned; arena->owned = arena->owned->older)
        arena->owned->destroy(arena->owned->object);
    blocks_free(g_steal_pointer(&arena->large));
    blocks_free(g_steal_pointer(&arena->blocks->older));
    ASAN_POISON_MEMORY_REGION(arena->blocks->bytes, arena->blocks->used);
    arena->blocks->used = 0;
}

void arena_free(Arena *arena)
{
    if (!arena)
        return;
    arena_reset(arena);
    g_free(arena->blocks);
    g_free(arena);
}

static char *take(Arena *arena, size_t size)
{
    size_t padded = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    Block *block = arena->blocks;
    if (padded > BLOCK_SIZE / 4)
        block = arena->large = block_new(padded, arena->large);
    else if (padded > block->size - block->used)
        block = arena->blocks = block_new(BLOCK_SIZE, block);

    char *bytes = block->bytes + block->used;
    block->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(bytes, size);
    return bytes;
}

void *arena_alloc(Arena *arena, size_t size)
{
    return memset(take(arena, size), 0, size);
}

void *arena_reserve(Arena *arena, size_t size)
{
    enum { LARGE_PAGE = 2 << 20 };
    if (size < 4 * LARGE_PAGE)
        return arena_own(arena, g_malloc(size + 1), g_free);
    size_t n_pages = size / LARGE_PAGE + 1;
    void *room = g_aligned_alloc(n_pages, LARGE_PAGE, LARGE_PAGE);
    madvise(room, n_pages * LARGE_PAGE, MADV_HUGEPAGE);
    return arena_own(arena, room, g_aligned_free);
}

Str arena_copy(Arena *arena, Str s)
{
    char *copy = take(arena, s.n + 1);
    if (s.n > 0)
        memcpy(copy, s.p, s.n);
    copy[s.n] = '\0';
    return (Str){copy, s.n};
}

Str arena_upper(Arena *arena, Str s)
{
    char *upper = arena_alloc(arena, s.n + 1);
    for (size_t i = 0; i < s.n; i++)
        upper[i] = g_ascii_toupper(s.p[i]);
    return (Str){upper, s.n};
}

const char *arena_strdup(Arena *arena, const char *text)
{
    return text ? arena_copy(arena, str_of(text)).p : NULL;
}

const char *arena_vprintf(Arena *arena, const char *format, va_list args)
{
    char small[256];
    va_list again;
    va_copy(again, args);
    size_t length = (size_t)vsnprintf(small, sizeof small, format, args);
    char *text = take(arena, length + 1);
    if (length < sizeof small)
        memcpy(text, small, length + 1);
    else
        vsnprintf(text, length + 1, format, again);
    va_end(again);
    return text;
}

const char *arena_printf(Arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

const char *arena_join(Arena *arena, const Strs *texts, const char *separator)
{
    GString *joined = arena_string(arena);
    for (size_t i = 0; i < texts->n; i++)
        string_append(g_string_append(joined, i > 0 ? separator : ""), texts->items[i]);
    return joined->str;
}

const char *arena_visible(Arena *arena, Str text)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    string_append_visible(shown, text);
    return arena_strdup(arena, shown->str);
}

void *arena_own(Arena *arena, void *object, GDestroyNotify destroy)
{
    if (!object)
        return NULL;
    Owned *owned = arena_make(arena, Owned, 1);
    *owned = (Owned){arena->owned, object, destroy};
    arena->owned = owned;
    return object;
}

Arena *arena_child(Arena *arena)
{
    return arena_own(arena, arena_new(), (GDestroyNotify)arena_free);
}

static void string_free(void *string)
{
    g_string_free(string, TRUE);
}

GString *arena_string(Arena *arena)
{
    return arena_own(arena, g_string_new(NULL), string_free);
}

GArray *arena_array(Arena *arena, size_t item_size)
{
    return arena_own(arena, g_array_new(FALSE, TRUE, item_size), (GDestroyNotify)g_array_unref);
}

void *arena_grow(Arena *arena, void *items, size_t n, size_t *room, size_t item_size)
{
    if (items && n < *room)
        return items;
    *room = MAX(2 * n, 4);
    void *grown = take(arena, *room * item_size);
    return items ? memcpy(grown, items, n * item_size) : grown;
}

GHashTable *arena_table(Arena *arena)
{
    return arena_table_by(arena, g_str_hash, g_str_equal);
}

GHashTable *arena_table_by(Arena *arena, GHashFunc hash, GEqualFunc equal)
{
    return arena_own(arena, g_hash_table_new(hash, equal), (GDestroyNotify)g_hash_table_unref);
}

static int by_number(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

void ints_sort(Ints *ints)
{
    list_sort(ints, by_number);
}
