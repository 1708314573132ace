#include "store/postgres_values.h"

enum {
    OID_BOOL = 16,
    OID_BYTEA = 17,
    OID_NAME = 19,
    OID_INT8 = 20,
    OID_INT2 = 21,
    OID_INT4 = 23,
    OID_TEXT = 25,
    OID_TEXT_ARRAY = 1009,
    OID_INT8_ARRAY = 1016,
};

static void append_big_endian(GString *out, uint64_t number, int bytes)
{
    while (bytes-- > 0)
        g_string_append_c(out, (char)(number >> (8 * bytes)));
}

static Str encode_array(const Value *list, Arena *arena)
{
    bool ints = list->type == VALUE_INTS;
    size_t n = ints ? list->ints->n : list->texts->n;
    GString *out = arena_string(arena);
    /* Dimensions, whether any is null, the element type, the length, the first index. */
    const uint64_t header[] = {1, 0, ints ? OID_INT8 : OID_TEXT, n, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        append_big_endian(out, header[i], 4);
    for (size_t i = 0; i < n; i++) {
        append_big_endian(out, ints ? 8 : list->texts->items[i].n, 4);
        if (ints)
            append_big_endian(out, (uint64_t)list->ints->items[i], 8);
        else
            string_append(out, list->texts->items[i]);
    }
    return str_of_string(out);
}

static Str encode(const Value *value, Arena *arena)
{
    if (value->type >= VALUE_INTS)
        return encode_array(value, arena);
    if (value->type != VALUE_INT)
        return value->bytes;
    int64_t number = GINT64_TO_BE(value->number);
    return arena_copy(arena, (Str){(const char *)&number, sizeof number});
}

Parameters postgres_parameters(const Value *values, size_t n, Arena *arena)
{
    static const Oid oids[] = {[VALUE_INT] = OID_INT8,
                               [VALUE_TEXT] = OID_TEXT,
                               [VALUE_BLOB] = OID_BYTEA,
                               [VALUE_INTS] = OID_INT8_ARRAY,
                               [VALUE_TEXTS] = OID_TEXT_ARRAY};
    Parameters out = {arena_make(arena, Oid, n), arena_make(arena, const char *, n),
                      arena_make(arena, int, n), arena_make(arena, int, n)};
    for (size_t i = 0; i < n; i++) {
        Str bytes = values[i].null ? (Str){0} : encode(&values[i], arena);
        /* The server works out the type of a null, which a later call may fill with any value. */
        out.types[i] = values[i].null && values[i].type == VALUE_INT ? 0 : oids[values[i].type];
        out.values[i] = bytes.p;
        out.lengths[i] = (int)bytes.n;
        out.formats[i] = 1;
    }
    return out;
}

static int64_t decode_number(Str bytes)
{
    uint64_t number = bytes.n > 0 && (bytes.p[0] & 0x80) ? UINT64_MAX : 0;
    for (size_t i = 0; i < bytes.n; i++)
        number = number << 8 | (unsigned char)bytes.p[i];
    return (int64_t)number;
}

const Value *postgres_cells(const PGresult *result, Arena *arena)
{
    int height = PQntuples(result), width = PQnfields(result);
    Value *cells = arena_make(arena, Value, (size_t)height * (size_t)width), *cell = cells;
    for (int row = 0; row < height; row++) {
        for (int column = 0; column < width; column++, cell++) {
            Str bytes = {PQgetvalue(result, row, column), (size_t)PQgetlength(result, row, column)};
            Oid type = PQftype(result, column);
            if (PQgetisnull(result, row, column))
                cell->null = true;
            else if (type == OID_INT8 || type == OID_INT4 || type == OID_INT2 || type == OID_BOOL)
                *cell = db_int(decode_number(bytes));
            else if (type == OID_TEXT || type == OID_NAME)
                *cell = db_text(arena_copy(arena, bytes));
            else if (type == OID_BYTEA)
                *cell = db_blob(arena_copy(arena, bytes));
            else
                return NULL;
        }
    }
    return cells;
}

GStrv postgres_statements(const char *script)
{
    static const char *const words[][2] = {{" INTEGER", " BIGINT"},
                                           {" BLOB", " BYTEA"},
                                           {" TEXT", " TEXT COLLATE \"C\""},
                                           {" WITHOUT ROWID", ""}};
    g_autoptr(GString) sql = g_string_new(NULL);
    for (Str rest = str_of(script); rest.n > 0;) {
        Str line = str_cut(&rest, '\n');
        const char *comment = g_strstr_len(line.p, (gssize)line.n, "--");
        string_append(sql, comment ? (Str){line.p, (size_t)(comment - line.p)} : line);
        g_string_append_c(sql, '\n');
    }
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        g_string_replace(sql, words[i][0], words[i][1], 0);
    return g_strsplit(sql->str, ";", -1);
}
