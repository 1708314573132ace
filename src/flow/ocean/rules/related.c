#include "flow/ocean/rules/related.h"

enum { GROUPS_A_ROW = 2 };

void related_rows_clear(RelatedRows *self)
{
    g_free(self->by_time.items);
    g_free(self->by_group.items);
    g_free((void *)self->found);
}

/* 0 if the row is of no DCSA event. */
static uint64_t event_key(const Move *row)
{
    return (uintptr_t)row->goods->event;
}

/* 0 if the row is of no COARRI message. */
static uint64_t thread_key(const Move *row)
{
    return row->goods->report ? (uintptr_t)row->goods->report->thread : 0;
}

static void index_add(RowIndex *index, uint64_t key, Move *row)
{
    index->items[index->n++] = (Keyed){.key = key, .item = row};
}

static void build_indexes(RelatedRows *self, const History *history)
{
    self->by_time = (RowIndex){.items = g_new(Keyed, history->n)};
    self->by_group = (RowIndex){.items = g_new(Keyed, GROUPS_A_ROW * history->n)};
    for (Move *row = history->moves; row < history->moves + history->n; row++) {
        if (!row->goods->cancelled || !row->goods->report)
            index_add(&self->by_time, row->time, row);
        if (event_key(row))
            index_add(&self->by_group, event_key(row), row);
        if (thread_key(row))
            index_add(&self->by_group, thread_key(row), row);
    }
    radix_sort(self->by_group.items, self->by_group.n);
    self->found = g_new(Move *, self->by_time.n + self->by_group.n + 1);
}

/* Writes the rows with keys from `first` to `last` at `out`, and returns their end. */
static Move **index_find(const RowIndex *index, uint64_t first, uint64_t last, Move **out)
{
    size_t low = 0, high = index->n;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->items[middle].key < first)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low; i < index->n && index->items[i].key <= last; i++)
        *out++ = index->items[i].item;
    return out;
}

Move *const *related_rows_find(const History *history, const Move *row)
{
    RelatedRows *self = history->related;
    if (!self->found)
        build_indexes(self, history);
    uint64_t time = row->time, reach = (uint64_t)history->repeat_within;
    Move **end = index_find(&self->by_time, time - MIN(time, reach), time + reach, self->found);
    end = index_find(&self->by_group, event_key(row), event_key(row), end);
    end = index_find(&self->by_group, thread_key(row), thread_key(row), end);
    *end = NULL;
    return self->found;
}
