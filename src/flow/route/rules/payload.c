#include "flow/route/rules/payload.h"

#include "format/xml/write.h"

#include <inttypes.h>

#define XSI "http://www.w3.org/2001/XMLSchema-instance"

enum { ROOT_DEPTH = 1, CHILD_DEPTH, LINE_FIELD_DEPTH };

static const ProblemDef BAD_PAYLOAD = {"bad-payload", "Mend it, or have it sent again."};
static const ProblemDef UNKNOWN_PAYLOAD = {"unknown-payload", "Was it meant for a flow with other `rules`?"};

struct PayloadReader {
    const RouteRules *rules;
    XmlParser *parser;
    GString *value, *opening;

    Arena *arena; /* The rest is for one payload. */
    Payload payload;
    int depth, value_depth;
    bool in_line;
    Str *target; /* Where the value that is being read belongs. */
    const char *root, *repeated;
};

/* An attribute's value cannot hold a `<`. */
static size_t tag_start(const PayloadReader *self)
{
    const char *text = self->payload.text.p;
    return (size_t)((const char *)memrchr(text, '<', xml_parser_offset(self->parser)) - text);
}

/* The place of the `>` or `/>` of the tag at `start`. */
static size_t tag_end(Str text, size_t start)
{
    size_t at = start;
    for (char quote = 0; quote || (text.p[at] != '>' && text.p[at] != '/'); at++)
        if (quote ? text.p[at] == quote : text.p[at] == '"' || text.p[at] == '\'')
            quote = (char)(quote ? 0 : text.p[at]);
    return at;
}

/* The prefix that the root has for XSI, or else one that it has free. */
static const char *xsi_prefix(const XmlTag *root, Arena *arena, bool *declared)
{
    const char *prefix = "xsi";
    *declared = true;
    for (size_t i = 0; i < root->n_namespaces; i++)
        if (root->namespaces[i].prefix && g_strcmp0(root->namespaces[i].uri, XSI) == 0)
            return root->namespaces[i].prefix;
    *declared = false;
    for (size_t i = 0; i < root->n_namespaces; i++)
        if (root->namespaces[i].prefix && g_str_has_prefix(root->namespaces[i].prefix, prefix))
            prefix = arena_printf(arena, "%s_", root->namespaces[i].prefix);
    return prefix;
}

static void append_root(PayloadReader *self, const XmlTag *root)
{
    const char *name = root->uri ? "schemaLocation" : "noNamespaceSchemaLocation";
    XmlTag kept = *root;
    XmlAttribute *attributes = arena_make(self->arena, XmlAttribute, root->n_attributes);
    kept.attributes = attributes;
    kept.n_attributes = 0;
    for (size_t i = 0; i < root->n_attributes; i++)
        if (g_strcmp0(root->attributes[i].uri, XSI) != 0 || !g_str_equal(root->attributes[i].name, name))
            attributes[kept.n_attributes++] = root->attributes[i];
    xml_append_start(self->opening, &kept);

    bool declared;
    const char *prefix = xsi_prefix(root, self->arena, &declared);
    if (!declared)
        xml_append_namespace(self->opening, (XmlNamespace){prefix, XSI});
    GString *location = g_string_assign(self->value, root->uri ? root->uri : "");
    g_string_append(g_string_append(location, root->uri ? " " : ""), self->rules->schema_url);
    g_string_append(location, self->payload.rule->schema);
    xml_append_attribute(self->opening, prefix, name, str_of_string(location));
}

static void open_root(PayloadReader *self, const XmlTag *tag)
{
    Payload *payload = &self->payload;
    const RuleFile *file = self->rules->file;
    self->root = tag->name;
    for (size_t i = 0; i < file->roots.n; i++)
        if (g_str_equal(file->roots.items[i].root, tag->name))
            payload->rule = &file->roots.items[i];

    payload->rest_at = tag_start(self);
    Str prolog = str_head(payload->text, payload->rest_at);
    if (str_starts(prolog, STR("<?xml")) && g_ascii_isspace(prolog.p[strlen("<?xml")]))
        str_cut(&prolog, '>');
    string_append(g_string_truncate(self->opening, 0), str_trim(prolog));
    if (payload->rule && self->rules->schema_url) {
        append_root(self, tag);
        payload->rest_at = tag_end(payload->text, payload->rest_at);
    }
}

static bool is_named(const Strs *names, const char *name)
{
    for (size_t i = 0; i < names->n; i++)
        if (g_str_equal(names->items[i].p, name))
            return true;
    return false;
}

static void open_child(PayloadReader *self, const char *name)
{
    Payload *payload = &self->payload;
    const RuleFile *file = self->rules->file;
    self->in_line = payload->rule && g_strcmp0(payload->rule->line, name) == 0;
    if (self->in_line) {
        size_t start = tag_start(self);
        while (g_ascii_isspace(payload->text.p[start - 1]))
            start--;
        list_add(self->arena, &payload->lines, (PayloadLine){start});
    } else if (is_named(&file->key, name) || is_named(&file->references, name)) {
        list_add(self->arena, &payload->facts, (PayloadFact){arena_copy(self->arena, str_of(name))});
        self->target = &payload->facts.items[payload->facts.n - 1].value;
    }
}

static void open_line_field(PayloadReader *self, const char *name)
{
    const PayloadRule *rule = self->payload.rule;
    PayloadLine *line = &self->payload.lines.items[self->payload.lines.n - 1];
    self->target = g_str_equal(rule->location, name)                               ? &line->location
                   : rule->location_type && g_str_equal(rule->location_type, name) ? &line->location_type
                   : rule->label && g_str_equal(rule->label, name)                 ? &line->label
                                                                                   : NULL;
    if (self->target && self->target->p && self->target != &line->label)
        self->repeated = name;
}

static void on_open(void *user, const char *name, const XmlTag *tag)
{
    PayloadReader *self = user;
    self->depth++;
    if (self->target)
        return;
    if (self->depth == ROOT_DEPTH)
        open_root(self, tag);
    else if (self->depth == CHILD_DEPTH)
        open_child(self, name);
    else if (self->depth == LINE_FIELD_DEPTH && self->in_line)
        open_line_field(self, name);
    if (self->target) {
        self->value_depth = self->depth;
        g_string_truncate(self->value, 0);
    }
}

static void on_text(void *user, Str text)
{
    PayloadReader *self = user;
    if (self->target)
        string_append(self->value, text);
}

static void on_close(void *user, G_GNUC_UNUSED const char *name)
{
    PayloadReader *self = user;
    if (self->target && self->depth == self->value_depth) {
        *self->target = arena_copy(self->arena, str_trim(str_of_string(self->value)));
        self->target = NULL;
    } else if (self->in_line && self->depth == CHILD_DEPTH) {
        self->payload.lines.items[self->payload.lines.n - 1].end = xml_parser_offset(self->parser);
    }
    self->depth--;
}

PayloadReader *payload_reader_new(const RouteRules *rules, Arena *arena)
{
    static const XmlHandler HANDLER = {on_open, on_close, on_text, .is_utf8 = true};
    PayloadReader *self = arena_make(arena, PayloadReader, 1);
    *self = (PayloadReader){rules,
                            arena_own(arena, xml_parser_new(&HANDLER, self), (GDestroyNotify)xml_parser_free),
                            arena_string(arena), arena_string(arena)};
    return self;
}

static const char *root_names(const RuleFile *file, Arena *arena)
{
    const char **names = arena_make(arena, const char *, file->roots.n + 1);
    for (size_t i = 0; i < file->roots.n; i++)
        names[i] = file->roots.items[i].root;
    return choices_text(names, arena);
}

Payload payload_read(PayloadReader *reader, Str text, Place place, Problems *problems)
{
    text = str_trim(text);
    while (str_starts(text, STR("\uFEFF")))
        text = str_trim(str_skip(text, strlen("\uFEFF")));
    *reader = (PayloadReader){reader->rules,   reader->parser,  reader->value,
                              reader->opening, problems->arena, {.text = text}};

    g_autoptr(Input) input = input_from_memory("", text);
    g_autoptr(GError) error = NULL;
    if (text.n == 0)
        problem_add(problems, &BAD_PAYLOAD, place, "The message has no payload.");
    else if (!xml_parser_read(reader->parser, input, &error))
        problem_add(problems, &BAD_PAYLOAD, place, "The payload cannot be read past its line %" PRId64 ". %s",
                    xml_parser_line(reader->parser), error->message);
    else if (!reader->payload.rule)
        problem_add(problems, &UNKNOWN_PAYLOAD, place, "The payload's root is %s, not %s.", reader->root,
                    root_names(reader->rules->file, problems->arena));
    else if (reader->repeated)
        problem_add(problems, &BAD_PAYLOAD, place, "A %s has more than one %s.", reader->payload.rule->line,
                    reader->repeated);
    reader->payload.opening = arena_copy(problems->arena, str_of_string(reader->opening));
    return reader->payload;
}

void payload_append(GString *out, const Payload *payload, const Facility *facility)
{
    xml_append_text(out, payload->opening);
    size_t at = payload->rest_at;
    for (size_t i = 0; i < payload->lines.n; i++) {
        const PayloadLine *line = &payload->lines.items[i];
        if (line->goes_to == facility)
            continue;
        xml_append_text(out, str_skip(str_head(payload->text, line->start), at));
        at = line->end;
    }
    xml_append_text(out, str_skip(payload->text, at));
}
