#include "flow/ocean/rules/iso6346.h"

typedef struct {
    const char *other, *present;
} Synonym;

/* What a code may start with: 10, 20, 40, 45 or 48 feet. */
static const char LENGTHS[] = "1249LM";

/* In 1984 an odd height meant a gooseneck tunnel, and 9 any length over 40 feet. */
static const Synonym OLD_SIZES[] = {{"21", "20"}, {"23", "22"}, {"41", "40"}, {"43", "42"},
                                    {"44", "45"}, {"95", "L5"}, {NULL}};

static const Synonym TYPES[] = {
    {"00", "G0"}, {"01", "G2"}, {"10", "G1"}, {"11", "G1"}, {"GP", "G1"},               /* General purpose. */
    {"30", "R0"}, {"31", "R0"}, {"32", "R1"}, {"RE", "R0"}, {"RT", "R1"},               /* Refrigerated. */
    {"50", "U0"}, {"51", "U1"}, {"UT", "U1"},                                           /* Open top. */
    {"60", "P0"}, {"61", "P1"}, {"63", "P3"}, {"PL", "P0"}, {"PF", "P1"}, {"PC", "P3"}, /* Platforms. */
    {"70", "T0"}, {"TN", "T0"},                                                         /* Tanks. */
    {"80", "B0"}, {"BU", "B0"},                                                         /* Dry bulk. */
    {NULL}};

/* By the standard 20GP and 40GP are 8 feet high, but the trade means any box of that length. */
static bool is_trade_name(Str code)
{
    return code.p[1] == '0' && g_ascii_isalpha(code.p[2]);
}

/* For the two characters at `pair`; or NULL. */
static const char *present_of(const Synonym *synonym, const char *pair)
{
    while (synonym->other && memcmp(synonym->other, pair, 2) != 0)
        synonym++;
    return synonym->present;
}

Str iso6346_present_code(Str code, char buffer[static ISO_CODE_LENGTH])
{
    if (code.n != ISO_CODE_LENGTH || !strchr(LENGTHS, code.p[0]) || is_trade_name(code))
        return STR("");
    const char *type = present_of(TYPES, code.p + 2);
    if (!type)
        return STR("");
    const char *size = g_ascii_isdigit(code.p[2]) ? present_of(OLD_SIZES, code.p) : NULL;
    memcpy(buffer, size ? size : code.p, 2);
    memcpy(buffer + 2, type, 2);
    return (Str){buffer, ISO_CODE_LENGTH};
}
