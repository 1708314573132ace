#include "engine/records/excerpt.h"

Excerpt excerpt_new(Arena *arena)
{
    return (Excerpt){.body = arena_string(arena), .shifts = arena_array(arena, sizeof(LineShift))};
}

void excerpt_start(Excerpt *excerpt, ExcerptForm form)
{
    excerpt->form = form;
    g_string_truncate(excerpt->body, 0);
    g_array_set_size(excerpt->shifts, 0);
    excerpt->next_line = 1;
    excerpt->shift = 0;
}

void excerpt_add(Excerpt *excerpt, Str text, int64_t line)
{
    if (text.n == 0)
        return;
    if (line - excerpt->next_line != excerpt->shift) {
        excerpt->shift = line - excerpt->next_line;
        LineShift shift = {.line = excerpt->next_line, .shift = excerpt->shift};
        g_array_append_val(excerpt->shifts, shift);
    }
    size_t start = excerpt->body->len;
    string_append(excerpt->body, text);
    if (text.p[text.n - 1] != '\n')
        g_string_append_c(excerpt->body, '\n');
    excerpt->next_line += count_line_ends(str_skip(str_of_string(excerpt->body), start));
}

Part excerpt_part(const Excerpt *excerpt, Str key)
{
    MessageContext context = {.form = excerpt->form,
                              .shifts = {(LineShift *)excerpt->shifts->data, excerpt->shifts->len}};
    return (Part){.key = key, .context = context, .body = str_of_string(excerpt->body)};
}

typedef struct {
    const char *text;
    int64_t line;
    uint32_t size;
    uint32_t next; /* 0 at the end: the first piece follows none. */
} Piece;

typedef struct {
    uint32_t first, last;
} Chain;

Gathering gathering_new(Arena *arena)
{
    return (Gathering){arena_array(arena, sizeof(Chain)), arena_array(arena, sizeof(Piece))};
}

void gathering_add(Gathering *gathering, size_t number, Str text, int64_t line)
{
    uint32_t piece = gathering->pieces->len;
    g_array_append_vals(gathering->pieces, &(Piece){text.p, line, (uint32_t)text.n}, 1);
    if (number == gathering->chains->len) {
        g_array_append_vals(gathering->chains, &(Chain){piece, piece}, 1);
        return;
    }
    Chain *chain = &g_array_index(gathering->chains, Chain, number);
    g_array_index(gathering->pieces, Piece, chain->last).next = piece;
    chain->last = piece;
}

void excerpt_add_gathered(Excerpt *excerpt, const Gathering *gathering, size_t number)
{
    uint32_t at = g_array_index(gathering->chains, Chain, number).first;
    do {
        const Piece *piece = &g_array_index(gathering->pieces, Piece, at);
        excerpt_add(excerpt, (Str){piece->text, piece->size}, piece->line);
        at = piece->next;
    } while (at != 0);
}

void excerpt_adjust(const MessageContext *context, Reading *reading, Arena *arena)
{
    reading->form = context->form.records;
    if (context->form.utf8)
        reading->encoding = NULL;
    if (context->form.own_types) {
        Layout *layout = arena_make(arena, Layout, 1);
        *layout = *reading->layout;
        layout->sheet = NULL;
        reading->layout = layout;
    }
}

int64_t excerpt_file_line(const MessageContext *context, int64_t body_line)
{
    size_t low = 0;
    for (size_t high = context->shifts.n; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (context->shifts.items[middle].line <= body_line)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? body_line + context->shifts.items[low - 1].shift : body_line;
}

void excerpt_place_problems(const MessageContext *context, Problems *problems, size_t first)
{
    for (size_t i = first; i < problems->n; i++)
        problems->items[i].line = excerpt_file_line(context, problems->items[i].line);
}
