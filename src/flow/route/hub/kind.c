/* The flow in a hub. A message's body is a document with that one ribMessage, and its context notes the line
 * of the arrival where that stood. */
#include "flow/route/pass.h"
#include "flow/route/route.h"
#include "flow/route/rules/envelope.h"
#include "flow/route/rules/router.h"

#include <inttypes.h>

#define LINE_NOTE "line"

static const ProblemDef NOT_ONE_MESSAGE = {
    "not-one-message", "Leave only this case's in it, and send any others as a new file."};

typedef struct {
    Splitter *splitter;
    const Envelope *envelope;
    GString *body;
} Splitting;

static bool emit(const RibMessage *message, void *user)
{
    Splitting *self = user;
    string_append(g_string_truncate(self->body, 0), str_of_string(self->envelope->head));
    rib_append(self->body, message);
    string_append(self->body, str_of_string(self->envelope->tail));
    char line[24];
    g_snprintf(line, sizeof line, "%" PRId64, message->line);
    Header note = {LINE_NOTE, line};
    return splitter_emit(
        self->splitter,
        (Part){.key = STR(""), .context.notes = {&note, 1}, .body = str_of_string(self->body)});
}

/* The first reading finds the envelope's tail, and any fault before a part is stored. */
static void split(const void *settings, const Message *file, Splitter *splitter, Problems *problems)
{
    const RouteRules *rules = settings;
    g_autoptr(Input) first = input_from_memory(file->file, file->body);
    g_autoptr(Input) second = input_from_memory(file->file, file->body);
    Envelope whole, growing;
    if (envelope_read(first, rules->max_message, &whole, NULL, NULL, problems))
        envelope_read(second, rules->max_message, &growing, emit,
                      &(Splitting){splitter, &whole, arena_string(problems->arena)}, problems);
}

typedef struct {
    size_t topic;
    Str text;
} Copy;

typedef struct {
    const RouteRules *rules;
    Message *message;
    Arena *arena;
    size_t n_read;

    Envelope envelope;
    LIST_OF(Copy) copies;
    const char *note;
} Prepared;

static const char *describe_published(const RouterVerdict *verdict, Arena *arena)
{
    GString *note = arena_string(arena);
    g_string_printf(note, "%.*s for warehouse%s", STR_ARG(verdict->message->type),
                    plural((int64_t)verdict->shares.n));
    for (size_t i = 0; i < verdict->shares.n; i++)
        string_append(g_string_append(note, i > 0 ? ", " : " "), verdict->shares.items[i].id);
    if (verdict->n_dropped > 0)
        g_string_append_printf(note, "; %zu line%s dropped", verdict->n_dropped,
                               plural((int64_t)verdict->n_dropped));
    return note->str;
}

static void keep_verdict(Prepared *self, const RouterVerdict *verdict, Arena *scratch)
{
    Message *message = self->message;
    message->key = arena_copy(self->arena, verdict->key);
    for (size_t i = 0; i < verdict->references.n; i++)
        list_add(self->arena, &message->references, arena_copy(self->arena, verdict->references.items[i]));

    Problems problems = verdict->problems;
    if (verdict->shares.n > 0) {
        self->note = describe_published(verdict, self->arena);
    } else if (problems.errors == 0) {
        const Problem *reason = &problems.items[--problems.n];
        self->note = *reason->value ? arena_printf(self->arena, "%s \"%s\": %s", reason->field, reason->value,
                                                   reason->message)
                                    : arena_strdup(self->arena, reason->message);
    }
    for (size_t i = 0; i < problems.n; i++)
        problem_copy(&message->problems, &problems.items[i]);

    GString *text = arena_string(scratch);
    for (size_t i = 0; i < verdict->shares.n; i++) {
        const RouterShare *share = &verdict->shares.items[i];
        router_append_share(g_string_truncate(text, 0), verdict, share);
        list_add(self->arena, &self->copies,
                 (Copy){share->facility->topic, arena_copy(self->arena, str_of_string(text))});
    }
}

static bool route_one(const RibMessage *rib, void *user)
{
    Prepared *self = user;
    const Message *message = self->message;
    if (self->n_read++ > 0)
        return true;
    g_autoptr(Arena) scratch = arena_new();
    const char *line = message->edited ? NULL : context_note(&message->context, LINE_NOTE);
    Place place = {message->file, line ? g_ascii_strtoll(line, NULL, 10) : rib->line};
    RouterVerdict verdict =
        router_decide(self->rules, payload_reader_new(self->rules, scratch), rib, place, scratch);
    keep_verdict(self, &verdict, scratch);
    return true;
}

/* All of an output but what it carries. */
static Output output_for(const RouteRules *rules, size_t topic, const Message *first, const char *name,
                         Arena *arena)
{
    Output output = {.name = g_str_has_suffix(name, ".xml") ? name : arena_printf(arena, "%s.xml", name),
                     .owner = first->origin.partner};
    list_add(arena, &output.attributes, (Header){OUTPUT_TOPIC, rules->topics.items[topic].p});
    return output;
}

static void check_receivers(const Prepared *self)
{
    Message *message = self->message;
    const char *name = arena_printf(self->arena, "%s_%s", sequence_text(message->id, self->arena),
                                    pass_output_name(message->file, self->arena));
    for (size_t i = 0; i < self->copies.n && message->problems.errors == 0; i++) {
        Output output = output_for(self->rules, self->copies.items[i].topic, message, name, self->arena);
        message_check_receiver(message, &output);
    }
}

static void prepare(const void *settings, Message *message, Arena *arena)
{
    Prepared *self = message->value = arena_make(arena, Prepared, 1);
    *self = (Prepared){settings, message, arena};
    Str key = message->key;
    g_autoptr(Input) input = input_from_memory(message->file, message->body);
    if (envelope_read(input, self->rules->max_message, &self->envelope, route_one, self,
                      &message->problems) &&
        self->n_read != 1)
        problem_add(&message->problems, &NOT_ONE_MESSAGE, (Place){message->file},
                    "The edit has %zu ribMessage elements, not one.", self->n_read);
    /* An edit that makes things worse must not free the later changes that wait behind it. */
    if (message->problems.errors > 0 && key.n > 0)
        message->key = key;
    check_receivers(self);
}

static bool share_a_document(const Message *a, const Message *b)
{
    const Envelope *x = &((const Prepared *)a->value)->envelope, *y = &((const Prepared *)b->value)->envelope;
    return a->arrival == b->arrival && g_string_equal(x->head, y->head) && g_string_equal(x->tail, y->tail);
}

/* Subscribers select on these two: retryLocation keeps a message for the one that failed on it. */
static Headers properties_for(const Message *input, Arena *arena)
{
    Headers properties = {0};
    for (size_t i = 0; i < input->headers.n; i++)
        if (!g_str_equal(input->headers.items[i].name, "retryLocation"))
            list_add(arena, &properties, input->headers.items[i]);
    if (!headers_get(&properties, "threadValue"))
        list_add(arena, &properties, (Header){"threadValue", "1"});
    return properties;
}

static void publish(Work *work, Message *const *messages, size_t n)
{
    const RouteRules *rules = work->settings;
    const Envelope *envelope = &((const Prepared *)messages[0]->value)->envelope;
    g_autoptr(Arena) arena = arena_new();
    Strs *keys = arena_make(arena, Strs, rules->topics.n);
    Ints *causes = arena_make(arena, Ints, rules->topics.n);
    GString **texts = arena_make(arena, GString *, rules->topics.n);
    for (size_t i = 0; i < n; i++) {
        const Prepared *prepared = messages[i]->value;
        messages[i]->note = prepared->note;
        messages[i]->state = prepared->copies.n > 0 ? MESSAGE_DONE : MESSAGE_FILTERED;
        for (size_t c = 0; c < prepared->copies.n; c++) {
            const Copy *copy = &prepared->copies.items[c];
            if (!texts[copy->topic])
                texts[copy->topic] = g_string_assign(arena_string(arena), envelope->head->str);
            string_append(texts[copy->topic], copy->text);
            list_add(arena, &keys[copy->topic], messages[i]->key);
            list_add(arena, &causes[copy->topic], messages[i]->id);
        }
    }

    for (size_t topic = 0; topic < rules->topics.n; topic++) {
        if (!texts[topic])
            continue;
        const char *name = work_name_after(work, pass_output_name(messages[0]->file, arena));
        Output output = output_for(rules, topic, messages[0], name, arena);
        output.keys = keys[topic];
        output.causes = causes[topic];
        output.body = str_of_string(g_string_append(texts[topic], envelope->tail->str));
        output.headers = properties_for(messages[0], arena);
        work_send(work, &output);
    }
}

static void apply(Work *work, Message *const *messages, size_t n)
{
    for (size_t first = 0, end = 0; first < n; first = end) {
        while (end < n && share_a_document(messages[first], messages[end]))
            end++;
        publish(work, messages + first, end - first);
    }
}

static Strs topics(const void *settings)
{
    return ((const RouteRules *)settings)->topics;
}

static Unpacking unpacking(const void *settings)
{
    return route_unpacking(settings);
}

const FlowKind route_flow = {
    .name = "route",
    .settings = &route_rules_shape,
    .commands = (const Command *const[]){&route_command, &rules_show_command, NULL},
    .split = split,
    .prepare = prepare,
    .apply = apply,
    .inputs = {.kinds = CHOICES("messages"), .unpacking = unpacking},
    .cases = {.hold_keys = true},
    .outputs = {.ownership = OWNED_BY_SENDER,
                .attributes = CHOICES(OUTPUT_TOPIC),
                .need_destination = true,
                .many_keys = true,
                .topics = topics},
};
