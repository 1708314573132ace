#include "base/str.h"

Str str_cut(Str *rest, char separator)
{
    const char *found = rest->n > 0 ? memchr(rest->p, separator, rest->n) : NULL;
    Str head = found ? (Str){rest->p, (size_t)(found - rest->p)} : *rest;
    *rest = str_skip(*rest, head.n + 1);
    return head;
}

int64_t count_line_ends(Str text)
{
    int64_t n = 0;
    for (size_t i = 0; i < text.n; i++)
        n += text.p[i] == '\r' || (text.p[i] == '\n' && (i == 0 || text.p[i - 1] != '\r'));
    return n;
}

int str_compare(Str a, Str b)
{
    size_t common = MIN(a.n, b.n);
    int order = common > 0 ? memcmp(a.p, b.p, common) : 0;
    return order != 0 ? order : (a.n > b.n) - (a.n < b.n);
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

uint64_t str_hash(Str s, uint64_t seed)
{
    uint64_t hash = mix(seed, s.n), word;
    size_t i = 0;
    for (; i + sizeof word <= s.n; i += sizeof word) {
        memcpy(&word, s.p + i, sizeof word);
        hash = mix(hash, GUINT64_FROM_LE(word));
    }
    for (word = 0; i < s.n; i++)
        word = word << 8 | (unsigned char)s.p[i];
    return mix(mix(hash, word), 0);
}

guint text_hash(const void *text)
{
    return (guint)str_hash(str_of(text), 0);
}

static size_t count_printable_ascii(Str s)
{
    size_t n = 0;
    while (n < s.n && s.p[n] >= ' ' && s.p[n] <= '~')
        n++;
    return n;
}

void string_append_visible(GString *string, Str s)
{
    while (s.n > 0) {
        gunichar c = g_utf8_get_char_validated(s.p, (gssize)s.n);
        size_t length = 1;
        if (g_unichar_validate(c) && !g_unichar_iscntrl(c)) {
            length = c < 0x80 ? count_printable_ascii(s) : (size_t)g_unichar_to_utf8(c, NULL);
            string_append(string, str_head(s, length));
        } else {
            g_string_append_printf(string, "\\x%02X", (unsigned char)s.p[0]);
        }
        s = str_skip(s, length);
    }
}

void string_append_json(GString *string, Str s)
{
    static const char special[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    g_string_append_c(string, '"');
    for (size_t i = 0; i < s.n; i++) {
        unsigned char c = (unsigned char)s.p[i];
        if (c >= ' ' && c != '"' && c != '\\') {
            g_string_append_c(string, (char)c);
            continue;
        }
        const char *found = memchr(special, c, sizeof special - 1);
        if (found)
            g_string_append_printf(string, "\\%c", letters[found - special]);
        else
            g_string_append_printf(string, "\\u%04x", c);
    }
    g_string_append_c(string, '"');
}

enum { LONGEST_WORD = 63 };

/* Edits between two words, where case is free and swapping neighbours is one edit. */
static size_t distance(Str a, Str b)
{
    unsigned char cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (size_t i = 0; i <= a.n; i++) {
        for (size_t j = 0; j <= b.n; j++) {
            int best = (int)(i + j);
            if (i > 0 && j > 0) {
                bool same = g_ascii_tolower(a.p[i - 1]) == g_ascii_tolower(b.p[j - 1]);
                best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + !same);
            }
            if (i > 1 && j > 1 && a.p[i - 1] == b.p[j - 2] && a.p[i - 2] == b.p[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a.n][b.n];
}

const char *str_nearest(const char *word, const char *const *candidates)
{
    Str typed = str_head(str_of(word), LONGEST_WORD);
    const char *nearest = NULL;
    size_t best = typed.n / 3 + 2;
    for (; *candidates; candidates++) {
        Str candidate = str_head(str_of(*candidates), LONGEST_WORD);
        size_t edits = distance(typed, candidate);
        if (typed.n >= 3 && (str_starts(candidate, typed) || str_starts(typed, candidate)))
            edits = MIN(edits, 2);
        if (edits < best && edits < candidate.n) {
            best = edits;
            nearest = *candidates;
        }
    }
    return nearest;
}
