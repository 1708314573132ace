#include "flow/ocean/rules/related.h"

enum { GROUPS_A_ROW = 2 };

void related_rows_clear(RelatedRows *self)
{
    g_free(self->by_group);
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

static void build_index(RelatedRows *self, const History *history)
{
    self->by_group = g_new(Keyed, GROUPS_A_ROW * history->n);
    for (Move *row = history->moves; row < history->moves + history->n; row++) {
        if (event_key(row))
            self->by_group[self->n++] = (Keyed){.key = event_key(row), .item = row};
        if (thread_key(row))
            self->by_group[self->n++] = (Keyed){.key = thread_key(row), .item = row};
    }
    radix_sort(self->by_group, self->n);
    self->found = g_new(Move *, history->n + self->n + 1);
}

/* Writes the group's rows at `out`, and returns their end. */
static Move **add_group(const RelatedRows *self, uint64_t key, Move **out)
{
    size_t low = 0, high = self->n;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (self->by_group[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    for (size_t i = low; i < self->n && self->by_group[i].key == key; i++)
        *out++ = (Move *)self->by_group[i].item;
    return out;
}

/* Writes the rows that are near `row` in time at `out`, and returns their end. */
static Move **add_near(const History *history, const Move *row, Move **out)
{
    Move *near = history->moves + (row - history->moves);
    while (near > history->moves && row->time - near[-1].time <= history->repeat_within)
        near--;
    for (; near < history->moves + history->n && near->time <= row->time + history->repeat_within; near++)
        *out++ = near;
    return out;
}

Move *const *related_rows_find(const History *history, const Move *row)
{
    RelatedRows *self = history->related;
    if (!self->found)
        build_index(self, history);
    Move **end = add_near(history, row, self->found);
    end = add_group(self, event_key(row), end);
    end = add_group(self, thread_key(row), end);
    *end = NULL;
    return self->found;
}
