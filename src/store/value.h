/* Values on their way into and out of SQL, and the macros that make them from C arguments. */
#pragma once

#include "base/arena.h"

typedef enum { VALUE_INT, VALUE_TEXT, VALUE_BLOB, VALUE_INTS, VALUE_TEXTS } ValueType;

typedef struct {
    ValueType type;
    bool null;
    union {
        int64_t number;
        Str bytes;
        const Ints *ints;
        const Strs *texts;
    };
} Value;

static inline Value db_int(int64_t number)
{
    return (Value){.type = VALUE_INT, .number = number};
}

/* An id, or NULL for 0. */
static inline Value db_id(int64_t id)
{
    return (Value){.type = VALUE_INT, .null = id == 0, .number = id};
}

static inline Value db_text(Str text)
{
    return (Value){.type = VALUE_TEXT, .bytes = text.p ? text : STR("")};
}

static inline Value db_string(const char *text)
{
    return (Value){.type = VALUE_TEXT, .null = !text, .bytes = str_of(text)};
}

static inline Value db_blob(Str bytes)
{
    return (Value){.type = VALUE_BLOB, .bytes = bytes.p ? bytes : STR("")};
}

/* For `column IN :list`, or `SELECT value FROM :list l`. */
static inline Value db_ints(const Ints *ints)
{
    return (Value){.type = VALUE_INTS, .ints = ints};
}

static inline Value db_texts(const Strs *texts)
{
    return (Value){.type = VALUE_TEXTS, .texts = texts};
}

static inline Value db_value(Value value)
{
    return value;
}

typedef struct {
    const char *const *written; /* Each as it stands in the C source. With NULL they bind in order. */
    const Value *values;
    size_t n;
} Arguments;

/* Where rows_next puts a cell. */
typedef struct {
    enum { SLOT_INT64, SLOT_INT, SLOT_BOOL, SLOT_STR, SLOT_STRING } type;
    void *target;
} Slot;

/* clang-format off */
#define VALUE(x) _Generic((x), Value: db_value, Str: db_text, char *: db_string, const char *: db_string, \
                               default: db_int)(x)
#define SLOT(x) {_Generic((x), int64_t *: SLOT_INT64, int *: SLOT_INT, bool *: SLOT_BOOL, Str *: SLOT_STR, \
                               const char **: SLOT_STRING), (x)}

/* Gives an argument a name other than the one that it ends in. */
#define PARAM(name, value) ((void)#name, value)

/* The SQL is quoted and made a value too, and is then skipped, so that a statement may have no arguments. */
#define SQL_AND_ARGUMENTS(...) \
    FIRST(__VA_ARGS__, 0), (Arguments){(const char *const[]){EACH(G_STRINGIFY, __VA_ARGS__)} + 1, \
                                       (const Value[]){EACH(VALUE, __VA_ARGS__)} + 1, COUNT(__VA_ARGS__) - 1}

#define FIRST(x, ...) x
#define COUNT(...) \
    AFTER_32(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, \
             16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define AFTER_32(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, \
                 next, ...) next

#define EACH(F, ...) G_PASTE(EACH_, COUNT(__VA_ARGS__))(F, __VA_ARGS__)
#define EACH_1(F, x) F(x)
#define EACH_2(F, x, ...) F(x), EACH_1(F, __VA_ARGS__)
#define EACH_3(F, x, ...) F(x), EACH_2(F, __VA_ARGS__)
#define EACH_4(F, x, ...) F(x), EACH_3(F, __VA_ARGS__)
#define EACH_5(F, x, ...) F(x), EACH_4(F, __VA_ARGS__)
#define EACH_6(F, x, ...) F(x), EACH_5(F, __VA_ARGS__)
#define EACH_7(F, x, ...) F(x), EACH_6(F, __VA_ARGS__)
#define EACH_8(F, x, ...) F(x), EACH_7(F, __VA_ARGS__)
#define EACH_9(F, x, ...) F(x), EACH_8(F, __VA_ARGS__)
#define EACH_10(F, x, ...) F(x), EACH_9(F, __VA_ARGS__)
#define EACH_11(F, x, ...) F(x), EACH_10(F, __VA_ARGS__)
#define EACH_12(F, x, ...) F(x), EACH_11(F, __VA_ARGS__)
#define EACH_13(F, x, ...) F(x), EACH_12(F, __VA_ARGS__)
#define EACH_14(F, x, ...) F(x), EACH_13(F, __VA_ARGS__)
#define EACH_15(F, x, ...) F(x), EACH_14(F, __VA_ARGS__)
#define EACH_16(F, x, ...) F(x), EACH_15(F, __VA_ARGS__)
#define EACH_17(F, x, ...) F(x), EACH_16(F, __VA_ARGS__)
#define EACH_18(F, x, ...) F(x), EACH_17(F, __VA_ARGS__)
#define EACH_19(F, x, ...) F(x), EACH_18(F, __VA_ARGS__)
#define EACH_20(F, x, ...) F(x), EACH_19(F, __VA_ARGS__)
#define EACH_21(F, x, ...) F(x), EACH_20(F, __VA_ARGS__)
#define EACH_22(F, x, ...) F(x), EACH_21(F, __VA_ARGS__)
#define EACH_23(F, x, ...) F(x), EACH_22(F, __VA_ARGS__)
#define EACH_24(F, x, ...) F(x), EACH_23(F, __VA_ARGS__)
#define EACH_25(F, x, ...) F(x), EACH_24(F, __VA_ARGS__)
#define EACH_26(F, x, ...) F(x), EACH_25(F, __VA_ARGS__)
#define EACH_27(F, x, ...) F(x), EACH_26(F, __VA_ARGS__)
#define EACH_28(F, x, ...) F(x), EACH_27(F, __VA_ARGS__)
#define EACH_29(F, x, ...) F(x), EACH_28(F, __VA_ARGS__)
#define EACH_30(F, x, ...) F(x), EACH_29(F, __VA_ARGS__)
#define EACH_31(F, x, ...) F(x), EACH_30(F, __VA_ARGS__)
#define EACH_32(F, x, ...) F(x), EACH_31(F, __VA_ARGS__)
/* clang-format on */
