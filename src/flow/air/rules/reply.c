#include "flow/air/rules/reply.h"

#include "flow/air/rules/fhl_read.h"
#include "format/records/field/tidy.h"

static const ProblemDef NO_HOUSE = {
    "reply-without-house", "If it is about a house of ours, add its MBI and HBS lines.",
    .partner_advice = "Send it again with the MBI and HBS lines of the FHL that it answers."};
static const ProblemDef MAY_BE_FHL = {
    "reply-quotes-fhl",
    "If it is a message of its own, send it in another file, or put a line NNNN before it.", .warning = true};

enum { TAG_LENGTH = 3 };

/* Such as FHL/4 or FWB/16. */
static bool starts_message(Str line)
{
    Str tag = imp_element(&line);
    Str version = str_trim(line);
    return str_is(tag, "FHL") || (tag.n == TAG_LENGTH && tag.p[0] == 'F' && version.n > 0 && version.n <= 2 &&
                                  g_ascii_isdigit(version.p[0]));
}

/* Type B's ETX and EOT, which lines are cut without. */
static bool has_end_mark(const char *from, const char *to)
{
    return memchr(from, 0x03, (size_t)(to - from)) || memchr(from, 0x04, (size_t)(to - from));
}

/* The quoted message starts with its envelope, or with a line that has a tag. */
static bool ends_reason(Str line)
{
    Str rest = line;
    Str tag = imp_element(&rest);
    return line.n == 0 || imp_is_envelope(line) || (tag.n == TAG_LENGTH && !str_is(tag, "ACK"));
}

static const char *read_reason(ImpLines *lines, Arena *arena)
{
    g_autoptr(GString) reason = g_string_new(NULL);
    while (!ends_reason(lines->line.text)) {
        Str text = imp_take(lines).text;
        if (imp_has_tag(text, "ACK") || text.p[0] == '/')
            str_cut(&text, '/');
        string_append_visible(reason, str_trim(text));
        g_string_append_c(reason, ' ');
    }
    return arena_copy(arena, tidy_text(str_of_string(reason), arena)).p;
}

static bool has_digit(Str word)
{
    for (size_t i = 0; i < word.n; i++)
        if (g_ascii_isdigit(word.p[i]))
            return true;
    return false;
}

/* Some airlines quote no further than the MBI line, and name the house in their text: "HBS H0001 FRAJFK". A
 * word with no digit is only a word, as in "INVALID WEIGHT IN HBS LINE". */
static Str house_in_reason(const char *reason)
{
    Str before = STR("");
    for (Str rest = str_of(reason); rest.n > 0;) {
        Str word = str_cut(&rest, ' ');
        if (str_is(before, "HBS") && has_digit(word))
            return word;
        before = word;
    }
    return STR("");
}

typedef struct {
    Str master, house;
    Figures of_master, of_house;
    bool is_fwb;
    ImpLine version; /* Its FHL line, if it has one. */
    bool goes_on;    /* Past its first HBS line. */
} Quotation;

static void quote_line(Quotation *quoted, Str line)
{
    if (imp_has_tag(line, "FWB")) {
        quoted->is_fwb = true;
    } else if (quoted->is_fwb) {
        /* Its second line starts with the master's number. */
        if (quoted->master.n == 0)
            quoted->master = str_head(line, MASTER_LENGTH);
    } else if (quoted->master.n == 0 && imp_has_tag(line, "MBI")) {
        quoted->master = fhl_master_number(line);
        quoted->of_master = figures_of_master(line);
    } else if (quoted->house.n == 0 && imp_has_tag(line, "HBS")) {
        quoted->of_house = figures_of_house(line);
        imp_element(&line);
        quoted->house = imp_element(&line);
    }
}

/* What follows the reason is the start of our own message, perhaps with its envelope. A reply quotes one
 * message, so once that has begun, or the reply has ended, an FHL line starts a message of its own. */
static Quotation read_quotation(ImpLines *lines, const char *reply_start)
{
    Quotation quoted = {.master = STR(""), .house = STR("")};
    for (bool closed = false; lines->line.text.n > 0; imp_take(lines)) {
        Str line = lines->line.text;
        ImpKind kind = imp_line_kind(line);
        if (kind == IMP_REPLY || (kind == IMP_FHL && (closed || has_end_mark(reply_start, line.p))))
            break;
        if (kind == IMP_FHL)
            quoted.version = lines->line;
        quoted.goes_on |= quoted.house.n > 0 && !imp_is_envelope(line);
        closed |= starts_message(line) || str_is(str_trim(line), "NNNN");

        quote_line(&quoted, line);
        closed |= quoted.master.n > 0 || quoted.house.n > 0;
    }
    return quoted;
}

Reply reply_read(ImpLines *lines, const char *file, Arena *arena, Problems *problems)
{
    ImpLine first = imp_take(lines);
    Reply reply = {.rejected = imp_has_tag(first.text, "FNA")};
    reply.reason = read_reason(lines, arena);
    Quotation quoted = read_quotation(lines, first.text.p);
    Str house = quoted.house.n > 0 ? quoted.house : house_in_reason(reply.reason);
    reply.answers_fwb = quoted.is_fwb;
    reply.master = key_is_master_number(quoted.master) ? quoted.master : STR("");
    reply.keyed = !quoted.is_fwb && key_parse(reply.master, house, &reply.key);
    reply.of_master = quoted.of_master;
    reply.of_house = quoted.of_house;

    /* Nothing tells a message that is quoted in full from one that follows a reply which quotes none. */
    if (quoted.version.text.n > 0 && quoted.goes_on)
        problem_add(problems, &MAY_BE_FHL, (Place){file, quoted.version.number, "HBS", quoted.house},
                    "This FHL was taken as what the reply above it quotes, so no house is loaded from it.");
    reply.text = (ImpLine){{first.text.p, lines->passed - first.text.p}, first.number};
    if (reply.master.n == 0 && !reply.answers_fwb)
        problem_add(problems, &NO_HOUSE, (Place){file, first.number, "ACK", str_of(reply.reason)},
                    "The airline %s a message, but does not quote its master.",
                    reply.rejected ? "rejected" : "received");
    return reply;
}
