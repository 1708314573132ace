/* Memory that is given back all at once. One thread uses an arena at a time. */
#pragma once

#include "base/str.h"

typedef struct Arena Arena;

Arena *arena_new(void);
Arena *arena_new_small(void); /* For one of thousands that last long, and mostly hold little. */
void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Gives everything back, and keeps one block for the next round. */
void arena_reset(Arena *arena);

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *arena_alloc(Arena *arena, size_t size) G_GNUC_MALLOC __attribute__((returns_nonnull));
#define arena_make(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (count)))

/* Room that is not zeroed, and costs only as it is used. A large one gets large pages, so it suits an array
 * that is read out of order. */
void *arena_reserve(Arena *arena, size_t size) __attribute__((returns_nonnull));

/* Starts to fetch what will soon be read. */
static inline void prefetch(const void *object, size_t size)
{
    enum { CACHE_LINE = 64 };
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)object + at);
    __builtin_prefetch((const char *)object + size - 1);
}

/* The copy is followed by a NUL, so its `p` is a C string too. */
Str arena_copy(Arena *arena, Str s);
/* The same, with a to z in upper case. */
Str arena_upper(Arena *arena, Str s);

const char *arena_strdup(Arena *arena, const char *text);
const char *arena_printf(Arena *arena, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *arena_vprintf(Arena *arena, const char *format, va_list args) G_GNUC_PRINTF(2, 0);

/* As string_append_visible gives it. */
const char *arena_visible(Arena *arena, Str text);

/* Has the arena call destroy(object) when it ends, latest first. Returns `object`. */
void *arena_own(Arena *arena, void *object, GDestroyNotify destroy);

/* An arena that ends with this one, for another thread or for memory that is reset sooner. */
Arena *arena_child(Arena *arena);

/* A GString that ends with the arena. */
GString *arena_string(Arena *arena);

/* A GArray that ends with the arena, and zeroes new items. Unlike a list it leaves nothing behind as it
 * grows. */
GArray *arena_array(Arena *arena, size_t item_size);

/* A hash table keyed by C strings, which ends with the arena and owns nothing. */
GHashTable *arena_table(Arena *arena);
/* The same for other keys. With two NULLs they are compared as pointers. */
GHashTable *arena_table_by(Arena *arena, GHashFunc hash, GEqualFunc equal);

/* A growing array in an arena. A zeroed one is empty; growing may move the items. */
#define LIST_OF(Type)                                                                                        \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t n, room;                                                                                      \
    }

/* Adds one item, given as a value or a compound literal. `list` is evaluated more than once. */
#define list_add(arena, list, ...)                                                                           \
    ((list)->items = arena_grow(arena, (list)->items, (list)->n, &(list)->room, sizeof *(list)->items),      \
     (list)->items[(list)->n] = (__VA_ARGS__), (void)(list)->n++)

void *arena_grow(Arena *arena, void *items, size_t n, size_t *room, size_t item_size)
    __attribute__((returns_nonnull));

/* qsort may not be given the null pointer of an empty list. */
#define list_sort(list, compare)                                                                             \
    ((list)->n > 1 ? qsort((list)->items, (list)->n, sizeof *(list)->items, compare) : (void)0)

typedef LIST_OF(Str) Strs;
typedef LIST_OF(int64_t) Ints;

/* The texts, with `separator` between them. */
const char *arena_join(Arena *arena, const Strs *texts, const char *separator);

void ints_sort(Ints *ints);
