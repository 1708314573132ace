/* Every event is copied, as UTF-8, to one of four texts: the head, the message, its payload or the tail. */
#include "flow/route/rules/envelope.h"

#include "format/archive/foreign.h"
#include "format/records/refusal.h"
#include "format/xml/write.h"

#define INDENT "\n  "

enum { MAX_DEPTH = 64, MAX_ENVELOPE = 64 * 1024 };

typedef enum {
    IS_OTHER,
    IS_ROOT,
    IS_MESSAGE,
    IS_ROUTING,
    IS_DETAIL,
    IS_DATA,
    IS_FAMILY, /* This and those below hold values. */
    IS_TYPE,
    IS_ID,
    IS_MESSAGE_ID,
    IS_ROUTING_VALUE,
    IS_DETAIL_VALUE,
} Meaning;

static const struct {
    const char *name;
    Meaning parent, meaning;
} ELEMENTS[] = {
    {"ribMessage", IS_ROOT, IS_MESSAGE},
    {"family", IS_MESSAGE, IS_FAMILY},
    {"type", IS_MESSAGE, IS_TYPE},
    {"id", IS_MESSAGE, IS_ID},
    {"ribmessageID", IS_MESSAGE, IS_MESSAGE_ID},
    {"routingInfo", IS_MESSAGE, IS_ROUTING},
    {"messageData", IS_MESSAGE, IS_DATA},
    {"value", IS_ROUTING, IS_ROUTING_VALUE},
    {"detail", IS_ROUTING, IS_DETAIL},
    {"dtl_value", IS_DETAIL, IS_DETAIL_VALUE},
};

static const ProblemDef NOT_RIB = {"not-rib-messages", "Was it meant for another flow?"};
static const ProblemDef STRAY_MESSAGE = {"stray-message",
                                         "Spell it ribMessage, and put it directly under RibMessages."};
static const ProblemDef MESSAGE_TOO_BIG = {"message-too-big", "Have it split, or raise `max_message`."};
static const ProblemDef ENVELOPE_TOO_BIG = {"envelope-too-big", "Was it meant for another flow?"};
static const ProblemDef EMPTY = {"empty-file", "Have it sent again."};

typedef struct {
    const char *prefix;
    Meaning meaning;
    size_t start;  /* In the message's text, with the white space before it. */
    guint n_scope; /* Of the namespaces that were declared above it. */
} Open;

typedef struct {
    XmlParser *parser;
    const char *file;
    size_t max_message;
    Envelope *envelope;
    RibVisit *visit;
    void *user;
    Problems *problems;
    bool ended_early;

    Open open[MAX_DEPTH + 1];
    int depth;
    GArray *scope; /* Of XmlNamespace. */
    GString *out;
    bool tag_unfinished; /* Its `>` waits, in case the element is empty. */

    Arena *arena; /* Lasts for one message, as the rest do. */
    RibMessage message;
    GString *text, *payload, *value;
} Reading;

static void end_early(Reading *self)
{
    self->ended_early = true;
    xml_parser_stop(self->parser);
}

static bool in_message(const Reading *self)
{
    return self->out == self->text || self->out == self->payload;
}

static void check_size(Reading *self)
{
    bool inside = in_message(self);
    if (inside ? self->text->len + self->payload->len <= self->max_message
               : self->envelope->head->len + self->envelope->tail->len <= MAX_ENVELOPE)
        return;
    g_autofree char *limit =
        g_format_size_full(inside ? self->max_message : MAX_ENVELOPE, G_FORMAT_SIZE_IEC_UNITS);
    problem_add(self->problems, inside ? &MESSAGE_TOO_BIG : &ENVELOPE_TOO_BIG,
                (Place){self->file, inside ? self->message.line : xml_parser_line(self->parser)},
                "%s is larger than the limit of %s.",
                inside ? "A message" : "What stands outside the ribMessage elements", limit);
    end_early(self);
}

static void finish_tag(Reading *self)
{
    if (self->tag_unfinished)
        g_string_append_c(self->out, '>');
    self->tag_unfinished = false;
}

static Meaning meaning_of(Reading *self, Meaning parent, const char *name)
{
    Meaning meaning = IS_OTHER;
    for (size_t i = 0; i < G_N_ELEMENTS(ELEMENTS) && !meaning; i++)
        if (ELEMENTS[i].parent == parent && g_str_equal(ELEMENTS[i].name, name))
            meaning = ELEMENTS[i].meaning;

    RibMessage *message = &self->message;
    if ((meaning == IS_TYPE && message->type.p) || (meaning == IS_DATA && message->payload.p) ||
        (meaning == IS_ROUTING_VALUE && message->routing.items[message->routing.n - 1].value.p)) {
        message->repeated = name;
        return IS_OTHER;
    }
    return meaning;
}

static bool declares(const XmlNamespace *namespaces, size_t n, const char *prefix)
{
    for (size_t i = 0; i < n; i++)
        if (g_strcmp0(namespaces[i].prefix, prefix) == 0)
            return true;
    return false;
}

/* An inline payload leaves its document, so its root declares the namespaces that it had from there. */
static void declare_inherited(Reading *self)
{
    const XmlNamespace *scope = (const XmlNamespace *)self->scope->data;
    for (size_t i = 0; i < self->open[self->depth].n_scope; i++)
        if (!declares(scope + i + 1, self->scope->len - i - 1, scope[i].prefix))
            xml_append_namespace(self->out, scope[i]);
}

/* A new id follows the type, and takes its indentation and its namespace. */
static void model_id(Reading *self, const XmlTag *type, Str indentation)
{
    g_string_truncate(self->value, 0);
    string_append(self->value, indentation);
    xml_append_start(self->value,
                     &(XmlTag){"id", type->prefix, type->uri, type->namespaces, type->n_namespaces});
    self->message.id_start = arena_copy(self->arena, str_of_string(g_string_append_c(self->value, '>')));
    xml_append_end(g_string_truncate(self->value, 0), type->prefix, "id");
    self->message.id_end = arena_copy(self->arena, str_of_string(self->value));
}

static void begin_message(Reading *self)
{
    arena_reset(self->arena);
    self->message = (RibMessage){xml_parser_line(self->parser)};
    self->out = g_string_assign(self->text, INDENT);
    g_string_truncate(self->payload, 0);
}

static size_t trimmed_length(const GString *text)
{
    size_t n = text->len;
    while (n > 0 && g_ascii_isspace(text->str[n - 1]))
        n--;
    return n;
}

/* A message that is not seen as one would be lost, or be copied whole to every warehouse. */
static bool check_place(Reading *self, Meaning meaning, const char *name)
{
    bool wrong_root = meaning == IS_ROOT && !g_str_equal(name, "RibMessages");
    bool stray = meaning == IS_OTHER && !in_message(self) && g_ascii_strcasecmp(name, "ribMessage") == 0;
    if (!wrong_root && !stray)
        return true;
    Place place = {self->file, xml_parser_line(self->parser)};
    if (wrong_root)
        problem_add(self->problems, &NOT_RIB, place, "The document's root is %s, not RibMessages.", name);
    else
        problem_add(self->problems, &STRAY_MESSAGE, place, "This %s would not be routed.", name);
    end_early(self);
    return false;
}

static void on_open(void *user, const char *name, const XmlTag *tag)
{
    Reading *self = user;
    Meaning parent = self->open[self->depth].meaning;
    Meaning meaning = self->depth == 0 ? IS_ROOT : meaning_of(self, parent, name);
    if (!check_place(self, meaning, name))
        return;
    finish_tag(self);
    if (meaning == IS_MESSAGE)
        begin_message(self);
    else if (parent == IS_ROOT)
        g_string_append(self->out, INDENT);

    size_t start = meaning == IS_TYPE || meaning == IS_ID ? trimmed_length(self->text) : 0;
    self->open[++self->depth] = (Open){tag->prefix, meaning, start, self->scope->len};
    if (tag->n_namespaces > 0)
        g_array_append_vals(self->scope, tag->namespaces, (guint)tag->n_namespaces);
    if (meaning == IS_TYPE)
        model_id(self, tag, str_skip(str_of_string(self->text), start));
    if (meaning == IS_ROUTING)
        list_add(self->arena, &self->message.routing, (RoutingInfo){0});
    if (meaning >= IS_FAMILY)
        g_string_truncate(self->value, 0);

    xml_append_start(self->out, tag);
    if (parent == IS_DATA)
        declare_inherited(self);
    self->tag_unfinished = true;
    if (meaning == IS_ROOT || meaning == IS_DATA)
        finish_tag(self);
    if (meaning == IS_DATA)
        self->out = self->payload;
    check_size(self);
}

static void on_text(void *user, Str text)
{
    Reading *self = user;
    Meaning meaning = self->open[self->depth].meaning;
    if (meaning == IS_DATA) {
        string_append(self->payload, text);
    } else if (meaning != IS_ROOT || str_trim(text).n > 0) {
        finish_tag(self);
        xml_append_text(self->out, text);
        if (meaning >= IS_FAMILY)
            string_append(self->value, text);
    }
    check_size(self);
}

static void on_aside(void *user, const char *markup)
{
    Reading *self = user;
    if (self->depth <= 1)
        return;
    finish_tag(self);
    g_string_append(self->open[self->depth].meaning == IS_DATA ? self->text : self->out, markup);
    check_size(self);
}

static void take_value(Reading *self, const Open *open)
{
    RibMessage *message = &self->message;
    Str value = arena_copy(self->arena, str_trim(str_of_string(self->value)));
    size_t end = self->text->len;
    switch (open->meaning) {
    case IS_FAMILY:
        message->family = value;
        break;
    case IS_TYPE:
        message->type = value;
        list_add(self->arena, &message->gaps, (RibGap){GAP_NEW_ID, end, end});
        break;
    case IS_ID:
        if (value.n > 0)
            list_add(self->arena, &message->ids, value);
        list_add(self->arena, &message->gaps, (RibGap){GAP_OLD_ID, open->start, end});
        break;
    case IS_MESSAGE_ID:
        message->message_id = value;
        break;
    case IS_ROUTING_VALUE:
        message->routing.items[message->routing.n - 1].value = value;
        break;
    default:
        list_add(self->arena, &message->routing.items[message->routing.n - 1].details, value);
    }
}

static void on_close(void *user, const char *name)
{
    Reading *self = user;
    const Open *open = &self->open[self->depth--];
    if (self->scope->len > open->n_scope)
        g_array_set_size(self->scope, open->n_scope);
    if (open->meaning == IS_DATA) {
        self->out = self->text;
        self->message.payload = str_of_string(self->payload);
        list_add(self->arena, &self->message.gaps, (RibGap){GAP_PAYLOAD, self->text->len, self->text->len});
    } else if (open->meaning == IS_ROOT) {
        self->out = g_string_append_c(self->envelope->tail, '\n');
    }

    if (self->tag_unfinished)
        string_append(self->out, STR("/>"));
    else
        xml_append_end(self->out, open->prefix, name);
    self->tag_unfinished = false;

    if (open->meaning >= IS_FAMILY) {
        take_value(self, open);
    } else if (open->meaning == IS_MESSAGE) {
        self->message.text = str_of_string(self->text);
        self->out = self->envelope->tail;
        if (self->visit && !self->visit(&self->message, self->user))
            end_early(self);
    } else if (open->meaning == IS_ROOT) {
        g_string_append_c(self->out, '\n');
    }
}

bool envelope_read(Input *input, int64_t max_message, Envelope *envelope, RibVisit *visit, void *user,
                   Problems *problems)
{
    static const XmlHandler HANDLER = {on_open, on_close, on_text, on_aside};
    *envelope = (Envelope){g_string_assign(arena_string(problems->arena), XML_DECLARATION),
                           arena_string(problems->arena)};
    if (input_peek(input, FOREIGN_HEAD).n == 0 && !input->error) {
        problem_add(problems, &EMPTY, (Place){input->name}, "The file is empty.");
        return false;
    }
    if (!input->error && refusal_report_foreign(input, "Send the RIB's XML.", problems))
        return false;

    g_autoptr(Arena) lasting = arena_new();
    g_autoptr(Arena) arena = arena_new();
    Reading self = {.file = input->name,
                    .max_message = (size_t)max_message,
                    .envelope = envelope,
                    .visit = visit,
                    .user = user,
                    .problems = problems,
                    .scope = arena_array(lasting, sizeof(XmlNamespace)),
                    .out = envelope->head,
                    .arena = arena,
                    .text = arena_string(lasting),
                    .payload = arena_string(lasting),
                    .value = arena_string(lasting)};
    g_autoptr(XmlParser) parser = self.parser = xml_parser_new(&HANDLER, &self);
    g_autoptr(GError) error = NULL;
    if (!xml_parser_read(parser, input, &error))
        refusal_report(error, (Place){input->name, input->error ? 0 : xml_parser_line(parser)}, problems);
    return !error && !self.ended_early;
}
