#include "flow/air/rules/type_b.h"

#include "base/clock.h"
#include "base/shape.h"

/* An address is a city, a department and a company. A line has room for eight. */
enum { ADDRESS_LENGTH = 7, MOST_ADDRESSES = 8 };

typedef struct {
    Strs to;
    const char *from, *priority;
} Written;

static const Field FIELDS[] = {
    FIELD(Written, to, FIELD_LIST, .required = true, .help = "The receiver's address, such as FRAFMLH"),
    FIELD(Written, from, FIELD_TEXT, .required = true, .help = "Our own address, such as HAMNLXH"),
    FIELD(Written, priority, FIELD_TEXT, .fallback = "QD"),
    {0},
};

static bool check_address(Str address, const Node *node, GError **error)
{
    bool is_sound = address.n == ADDRESS_LENGTH;
    for (size_t i = 0; i < address.n; i++)
        is_sound &= g_ascii_isalnum(address.p[i]);
    return is_sound ||
           node_fail(node, error,
                     "\"%.*s\" is no Type B address, which has %d letters or digits, as in FRAFMLH",
                     STR_ARG(address), ADDRESS_LENGTH);
}

static bool check_written(const Written *written, const Node *map, GError **error)
{
    const Node *to = node_get(map, "to");
    if (written->to.n == 0 || written->to.n > MOST_ADDRESSES)
        return node_fail(to, error, "to needs from 1 to %d addresses, such as FRAFMLH", MOST_ADDRESSES);
    for (size_t i = 0; i < written->to.n; i++)
        if (!check_address(written->to.items[i], to, error))
            return false;

    const char *priority = written->priority;
    if (strlen(priority) != 2 || g_ascii_toupper(priority[0]) != 'Q' || !g_ascii_isalpha(priority[1]))
        return node_fail(node_get(map, "priority"), error,
                         "priority must be Q and a letter, such as QD or QK, not \"%s\"", priority);
    return check_address(str_of(written->from), node_get(map, "from"), error);
}

bool type_b_read(TypeB *type_b, const Node *node, Arena *arena, GError **error)
{
    *type_b = (TypeB){0};
    if (!node || g_strcmp0(node->text, "none") == 0)
        return true;
    if (node->type != NODE_MAP)
        return node_fail(node, error,
                         "type_b must be `none`, or addresses, as in {to: FRAFMLH, from: HAMNLXH}");

    const Written *written = shape_read(&(Shape){sizeof(Written), FIELDS}, node, arena, error);
    if (!written || !check_written(written, node, error))
        return false;
    const char *start = arena_printf(arena, "%s %s\r\n.%s ", written->priority,
                                     arena_join(arena, &written->to, " "), written->from);
    type_b->start = arena_upper(arena, str_of(start));
    return true;
}

Str type_b_header(const TypeB *type_b, int64_t time, Arena *arena)
{
    if (type_b->start.n == 0)
        return STR("");
    g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(time / SECOND);
    g_autofree char *stamp = g_date_time_format(utc, "%d%H%M");
    return str_of(arena_printf(arena, "%.*s%s\r\n", STR_ARG(type_b->start), stamp));
}

bool type_b_gives(const TypeB *type_b, Str header)
{
    return type_b->start.n == 0 ? header.n == 0 : str_starts(header, type_b->start);
}

Str type_b_wrap(Str header, Str message, Arena *arena)
{
    return header.n == 0 ? message
                         : str_of(arena_printf(arena, "%.*s%.*s", STR_ARG(header), STR_ARG(message)));
}
