#include "flow/ocean/rules/ledger.h"

enum { RADIX = 1 + 10 + 26 };

uint64_t container_pack(Str number)
{
    uint64_t packed = 0;
    for (size_t i = 0; i < MAX_CONTAINER; i++) {
        int c = i < number.n ? number.p[i] : 0;
        packed = packed * RADIX + (uint64_t)(c >= 'A' ? c - 'A' + 11 : c ? c - '0' + 1 : 0);
    }
    return packed;
}

Str container_unpack(uint64_t packed, char buffer[static MAX_CONTAINER])
{
    size_t n = MAX_CONTAINER;
    for (size_t i = MAX_CONTAINER; i-- > 0; packed /= RADIX) {
        buffer[i] = (" " G_CSET_DIGITS G_CSET_A_2_Z)[packed % RADIX];
        n = buffer[i] == ' ' ? i : n;
    }
    return (Str){buffer, n};
}

FactBatch *fact_batch_new(Arena *arena)
{
    Arena *its = arena_child(arena);
    FactBatch *batch = arena_make(its, FactBatch, 1);
    *batch = (FactBatch){
        its, .moves = arena_own(its, g_array_new(FALSE, FALSE, sizeof(Move)), (GDestroyNotify)g_array_unref),
        .known_wheres = arena_table_by(its, text_hash, g_str_equal),
        .known_goods = arena_table_by(its, text_hash, g_str_equal), .key = arena_string(its)};
    return batch;
}

FactSource *fact_batch_begin(FactBatch *batch, FactSource source)
{
    g_hash_table_remove_all(batch->known_goods);
    batch->source = arena_make(batch->arena, FactSource, 1);
    *batch->source = source;
    return batch->source;
}

static const char *join(FactBatch *batch, const Str *values, size_t from, size_t to)
{
    size_t size = to - from;
    for (size_t i = from; i < to; i++)
        size += values[i].n;
    char *out = g_string_set_size(batch->key, size)->str;
    for (size_t i = from; i < to; i++) {
        out = values[i].n > 0 ? mempcpy(out, values[i].p, values[i].n) : out;
        *out++ = '\t';
    }
    return batch->key->str;
}

static const MovePlace *where_of(FactBatch *batch, const Str *values)
{
    const char *key = join(batch, values, MOVE_SITE, MOVE_TYPE);
    MovePlace *where = g_hash_table_lookup(batch->known_wheres, key);
    if (!where) {
        where = arena_make(batch->arena, MovePlace, 1);
        where->written = arena_strdup(batch->arena, key);
        g_hash_table_insert(batch->known_wheres, (void *)where->written, where);
        list_add(batch->arena, &batch->wheres, where);
    }
    return where;
}

static const MoveDetails *goods_of(FactBatch *batch, const Str *values)
{
    const char *key = join(batch, values, MOVE_TYPE, N_MOVE_FIELDS);
    MoveDetails *goods = g_hash_table_lookup(batch->known_goods, key);
    if (!goods) {
        goods = arena_make(batch->arena, MoveDetails, 1);
        *goods = (MoveDetails){arena_strdup(batch->arena, key), batch->source};
        g_hash_table_insert(batch->known_goods, (void *)goods->written, goods);
        list_add(batch->arena, &batch->goods, goods);
    }
    return goods;
}

MoveKind move_kind_of(Str word)
{
    return word.p[0] == 'L'          ? LOAD
           : word.p[0] == 'D'        ? DISCHARGE
           : str_is(word, "GATE-IN") ? GATE_IN
                                     : GATE_OUT;
}

void fact_batch_add(FactBatch *batch, FactKind kind, const Str *values, size_t n, int64_t line)
{
    if (kind == FACT_MOVE) {
        Moment time = fact_moment(values[MOVE_TIME]);
        Move move = {container_pack(values[MOVE_CONTAINER]),
                     where_of(batch, values),
                     goods_of(batch, values),
                     (uint32_t)time.seconds,
                     (uint32_t)line,
                     .kind = move_kind_of(values[MOVE_KIND]),
                     .is_utc = time.is_utc,
                     .whole_day = time.whole_day};
        g_array_append_val(batch->moves, move);
        return;
    }
    Str *copies = arena_make(batch->arena, Str, n);
    for (size_t i = 0; i < n; i++)
        copies[i] = values[i].n > 0 ? arena_copy(batch->arena, values[i]) : STR("");
    list_add(batch->arena, &batch->facts, (Fact){kind, copies, batch->source, line});
}
