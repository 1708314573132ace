#include "flow/air/reply.h"

#include "flow/air/fhl_read.h"

static const ProblemDef NO_HOUSE = {"reply-without-house",
                                    "If it is about a house of ours, add its MBI and HBS lines."};

/* A reply quotes one message, so an FHL line after its master starts a message of its own. */
static bool ends_reply(Str line, bool has_master)
{
    ImpKind kind = imp_line_kind(line);
    return line.n == 0 || kind == IMP_REPLY || (kind == IMP_FHL && has_master);
}

/* The quoted message starts with its envelope, or with a line that has a tag. */
static bool ends_reason(Str line)
{
    enum { TAG_LENGTH = 3 };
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
    return arena_copy(arena, str_trim(str_of_string(reason))).p;
}

/* Some airlines quote no further than the MBI line, and name the house in their text: "HBS H0001 FRAJFK". */
static Str house_in_reason(const char *reason)
{
    for (Str rest = str_of(reason); rest.n > 0;)
        if (str_is(str_cut(&rest, ' '), "HBS"))
            return str_cut(&rest, ' ');
    return STR("");
}

/* What follows the reason is the start of our own message, perhaps with its envelope. */
static bool read_key(ImpLines *lines, const char *reason, HouseKey *key)
{
    Str master = STR("");
    Str house = STR("");
    while (!ends_reply(lines->line.text, master.n > 0)) {
        Str line = imp_take(lines).text;
        if (master.n == 0 && imp_has_tag(line, "MBI"))
            master = fhl_master_number(line);
        else if (house.n == 0 && str_is(imp_element(&line), "HBS"))
            house = imp_element(&line);
    }
    return key_parse(master, house.n > 0 ? house : house_in_reason(reason), key);
}

Reply reply_read(ImpLines *lines, const char *file, Arena *arena, Problems *problems)
{
    ImpLine first = imp_take(lines);
    Reply reply = {.rejected = imp_has_tag(first.text, "FNA")};
    reply.reason = read_reason(lines, arena);
    reply.keyed = read_key(lines, reply.reason, &reply.key);
    reply.text = (ImpLine){{first.text.p, lines->passed - first.text.p}, first.number};
    if (!reply.keyed)
        problem_add(problems, &NO_HOUSE, (Place){file, first.number, "ACK", str_of(reply.reason)},
                    "The airline %s a message, but does not quote the master and the house of an FHL.",
                    reply.rejected ? "rejected" : "received");
    return reply;
}
