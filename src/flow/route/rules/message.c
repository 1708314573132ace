#include "flow/route/rules/message.h"

#include "format/xml/write.h"

/* What is absent stays so. */
static Str copy_of(Str text, Arena *arena)
{
    return text.p ? arena_copy(arena, text) : text;
}

static Strs copies_of(const Strs *texts, Arena *arena)
{
    Strs copies = {arena_make(arena, Str, texts->n), texts->n, texts->n};
    for (size_t i = 0; i < texts->n; i++)
        copies.items[i] = copy_of(texts->items[i], arena);
    return copies;
}

RibMessage rib_copy(const RibMessage *message, Arena *arena)
{
    RibMessage copy = {message->line,
                       copy_of(message->family, arena),
                       copy_of(message->type, arena),
                       copy_of(message->message_id, arena),
                       copies_of(&message->ids, arena),
                       .payload = copy_of(message->payload, arena),
                       .repeated = arena_strdup(arena, message->repeated),
                       .text = copy_of(message->text, arena),
                       .id_start = copy_of(message->id_start, arena),
                       .id_end = copy_of(message->id_end, arena)};
    for (size_t i = 0; i < message->routing.n; i++) {
        const RoutingInfo *info = &message->routing.items[i];
        list_add(arena, &copy.routing,
                 (RoutingInfo){copy_of(info->value, arena), copies_of(&info->details, arena)});
    }
    for (size_t i = 0; i < message->gaps.n; i++)
        list_add(arena, &copy.gaps, message->gaps.items[i]);
    return copy;
}

void rib_append(GString *out, const RibMessage *message)
{
    size_t at = 0;
    for (size_t i = 0; i < message->gaps.n; i++)
        if (message->gaps.items[i].kind == GAP_PAYLOAD)
            at = message->gaps.items[i].start;
    string_append(out, str_head(message->text, at));
    xml_append_verbatim(out, message->payload);
    string_append(out, str_skip(message->text, at));
}

void rib_append_copy(GString *out, const RibMessage *message, Str id,
                     void (*append_payload)(GString *out, const void *user), const void *user)
{
    size_t at = 0;
    for (size_t i = 0; i < message->gaps.n; i++) {
        const RibGap *gap = &message->gaps.items[i];
        string_append(out, str_skip(str_head(message->text, gap->start), at));
        at = gap->end;
        if (gap->kind == GAP_PAYLOAD) {
            append_payload(out, user);
        } else if (gap->kind == GAP_NEW_ID) {
            string_append(out, message->id_start);
            xml_append_text(out, id);
            string_append(out, message->id_end);
        }
    }
    string_append(out, str_skip(message->text, at));
}
