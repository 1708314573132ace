/* Slices of bytes that someone else owns. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *p;
    size_t n;
} Str;

#define STR(literal) ((Str){"" literal, sizeof(literal) - 1})

/* The arguments for a "%.*s". */
#define STR_ARG(s) (int)(s).n, (s).p ? (s).p : ""

static inline Str str_of(const char *text)
{
    return text ? (Str){text, strlen(text)} : STR("");
}

static inline Str str_of_string(const GString *string)
{
    return (Str){string->str, string->len};
}

static inline bool str_equal(Str a, Str b)
{
    return a.n == b.n && (a.n == 0 || memcmp(a.p, b.p, a.n) == 0);
}

static inline bool str_is(Str s, const char *text)
{
    return str_equal(s, str_of(text));
}

/* The same two, but for the case of ASCII letters. */
static inline bool str_equal_words(Str a, Str b)
{
    return a.n == b.n && (a.n == 0 || g_ascii_strncasecmp(a.p, b.p, a.n) == 0);
}

static inline bool str_is_word(Str s, const char *word)
{
    return str_equal_words(s, str_of(word));
}

static inline bool str_starts(Str s, Str prefix)
{
    return s.n >= prefix.n && str_equal((Str){s.p, prefix.n}, prefix);
}

/* The first n bytes, or all of a shorter slice. */
static inline Str str_head(Str s, size_t n)
{
    return (Str){s.p, MIN(n, s.n)};
}

/* What follows the first n bytes. */
static inline Str str_skip(Str s, size_t n)
{
    return n < s.n ? (Str){s.p + n, s.n - n} : STR("");
}

#define UTF8_BOM STR("\xef\xbb\xbf")

static inline Str without_bom(Str bytes)
{
    return str_starts(bytes, UTF8_BOM) ? str_skip(bytes, UTF8_BOM.n) : bytes;
}

static inline Str str_trim(Str s)
{
    while (s.n > 0 && g_ascii_isspace(s.p[s.n - 1]))
        s.n--;
    while (s.n > 0 && g_ascii_isspace(s.p[0]))
        s = (Str){s.p + 1, s.n - 1};
    return s;
}

static inline void string_append(GString *string, Str s)
{
    if (s.n >= string->allocated_len - string->len) {
        g_string_append_len(string, s.p, (gssize)s.n);
    } else if (s.n > 0) {
        memcpy(string->str + string->len, s.p, s.n);
        string->len += s.n;
        string->str[string->len] = '\0';
    }
}

/* Returns what stands before the next `separator` in *rest, or all of it, and moves *rest past that. */
Str str_cut(Str *rest, char separator);

/* CRLF, LF or CR. */
int64_t count_line_ends(Str text);

/* Bytewise order, as strcmp gives it. */
int str_compare(Str a, Str b);

/* Quick and the same in every release, but no defence against a chosen collision. */
uint64_t str_hash(Str s, uint64_t seed);

/* For a GHashTable of long C strings, which g_str_hash takes a byte at a time. */
guint text_hash(const void *text);

/* Appends text that is safe to show: control characters and bytes that are not UTF-8 become \xNN. */
void string_append_visible(GString *string, Str s);

/* Appends a JSON string, with its quotes. `s` must be UTF-8. */
void string_append_json(GString *string, Str s);

/* The one of the NULL-terminated `candidates` that `word` is most likely a slip for, or NULL. */
const char *str_nearest(const char *word, const char *const *candidates);

/* "s" unless n is 1. */
static inline const char *plural(int64_t n)
{
    return n == 1 ? "" : "s";
}
