#include "flow/epod/rules/request.h"

#include "format/xml/xml.h"

static const struct {
    const char *request, *answer;
} roots[] = {
    [DEVICE_SIGN_ON] = {"SIGN_ON_REQUEST", "SIGN_ON_RESPONSE"},
    [DEVICE_LIST] = {"LOAD_LIST_REQUEST", "LOAD_LIST_RESPONSE"},
    [DEVICE_UPDATE] = {"LOAD_UPDATE_REQUEST", "LOAD_UPDATE_RESPONSE"},
    [DEVICE_LOCK] = {"JOB_LOCK_REQUEST", "JOB_LOCK_REQUEST"}, /* As the published envelope has it. */
    [DEVICE_RESULT] = {"JOB_RESULT_REQUEST", "JOB_RESULT_RESPONSE"},
    [DEVICE_UNKNOWN] = {NULL, "ERROR_RESPONSE"},
};

const char *ask_answer_name(DeviceRequestKind kind)
{
    return roots[kind].answer;
}

const DeviceElement *element_child(const DeviceElement *element, const char *name)
{
    static const DeviceElement missing = {"", {"", 0}};
    for (size_t i = 0; i < element->children.n; i++)
        if (g_str_equal(element->children.items[i]->name, name))
            return element->children.items[i];
    return &missing;
}

int64_t request_attempt(const DeviceRequest *request)
{
    gint64 attempt = 0;
    g_ascii_string_to_signed(element_text(request->root, "ATTEMPT"), 10, 1, G_MAXINT32, &attempt, NULL);
    return attempt;
}

/* Making a parser costs more than parsing a poll, so each thread keeps one. */
typedef struct {
    XmlParser *parser;
    GString *text;
    Arena *arena;
    DeviceRequest *request;
    DeviceElement *open;
} Parsing;

static void read_envelope(const Parsing *self, const XmlTag *tag)
{
    DeviceRequest *request = self->request;
    request->id = arena_copy(self->arena, xml_attribute(tag, "ID")).p;
    request->site = arena_copy(self->arena, str_trim(xml_attribute(tag, "SITE"))).p;
    request->user = arena_copy(self->arena, str_trim(xml_attribute(tag, "USER"))).p;
    request->password = arena_copy(self->arena, xml_attribute(tag, "PASSWORD")).p;
    for (request->kind = 0;
         request->kind < DEVICE_UNKNOWN && !g_str_equal(roots[request->kind].request, tag->name);)
        request->kind++;
}

static void on_open(void *user, const char *name, const XmlTag *tag)
{
    Parsing *self = user;
    DeviceElement *element = arena_make(self->arena, DeviceElement, 1);
    *element = (DeviceElement){arena_strdup(self->arena, name), STR(""), .parent = self->open};
    if (self->open) {
        list_add(self->arena, &self->open->children, element);
    } else {
        self->request->root = element;
        read_envelope(self, tag);
    }
    self->open = element;
    g_string_truncate(self->text, 0);
}

static void on_text(void *user, Str text)
{
    string_append(((Parsing *)user)->text, text);
}

static void on_close(void *user, const char *name G_GNUC_UNUSED)
{
    Parsing *self = user;
    if (self->open->children.n == 0)
        self->open->text = arena_copy(self->arena, str_trim(str_of_string(self->text)));
    self->open = self->open->parent;
}

static void parsing_free(void *data)
{
    g_autofree Parsing *self = data;
    xml_parser_free(self->parser);
    g_string_free(self->text, TRUE);
}

bool device_request_read(Str bytes, Arena *arena, DeviceRequest *request, GError **error)
{
    static const XmlHandler handler = {on_open, on_close, on_text};
    static GPrivate kept = G_PRIVATE_INIT(parsing_free);
    Parsing *self = g_private_get(&kept);
    if (!self) {
        g_private_set(&kept, self = g_new(Parsing, 1));
        *self = (Parsing){xml_parser_new(&handler, self), g_string_new(NULL)};
    }
    *self = (Parsing){self->parser, self->text, arena, request};
    *request = (DeviceRequest){DEVICE_UNKNOWN, "", "", "", ""};
    g_autoptr(Input) input = input_from_memory("", bytes);
    if (xml_parser_read(self->parser, input, error))
        return true;
    request->kind = DEVICE_UNKNOWN;
    return false;
}
