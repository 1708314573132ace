#include "flow/relay/relay.h"

#include "format/records/writer.h"

enum {
    PRODUCE_BYTES = 256 * 1024,
    MAX_PROBLEMS = 1000, /* Of one file. `convert` lists them all. */
};

typedef struct {
    const char *name;
    enum { KEY_NAME, KEY_FLOW } key;
    Reading reading;
} RelaySettings;

static const ProblemDef MORE_ERRORS = {"more-errors", "`crossdock convert` lists them all."};

/* Fills in the pattern. Returns NULL if it has a brace that starts neither {name} nor {id}. */
static GString *expand(const char *pattern, const char *name, const char *id, Arena *arena)
{
    GString *out = arena_string(arena);
    for (const char *p = pattern; *p; p++) {
        const char *value = g_str_has_prefix(p, "{name}") ? name : g_str_has_prefix(p, "{id}") ? id : NULL;
        if (value) {
            g_string_append(out, value);
            p = strchr(p, '}');
        } else if (*p == '{') {
            return NULL;
        } else {
            g_string_append_c(out, *p);
        }
    }
    return out;
}

static bool has_option(const Node *endpoint, const char *key, const char *value)
{
    const Node *option = node_get(endpoint, key);
    return option && g_strcmp0(option->text, value) == 0;
}

/* Other kinds give each delivery a name of its own. A relay's may repeat, and then some ways to upload would
 * write one file over another unseen. */
static bool check_destination(const RelaySettings *settings, const Node *endpoint, GError **error)
{
    if (endpoint->type != NODE_MAP || strstr(settings->name, "{id}"))
        return true;
    if (has_option(endpoint, "upload", "direct") && !has_option(endpoint, "exists", "replace"))
        return node_fail(
            endpoint, error,
            "`upload: direct` cannot see that a name is taken; put {id} in the flow's `name`, or "
            "set `exists: replace`");
    if (node_get(endpoint, "temp_suffix") && !strstr(settings->name, "{name}") && settings->key != KEY_FLOW)
        return node_fail(endpoint, error,
                         "with `temp_suffix`, files of one name must go one at a time; put {id} or {name} in "
                         "the flow's `name`, or set `key: flow`");
    return true;
}

static bool check_settings(void *value, const Node *map, Arena *arena, GError **error)
{
    const RelaySettings *settings = value;
    const GString *name = expand(settings->name, "name", "id", arena);
    if (!name)
        return node_fail(node_get(map, "name"), error, "name may hold {name} and {id}, and no other braces");
    if (name->len == 0 || name->str[0] == '.' || strchr(name->str, '/'))
        return node_fail(node_get(map, "name"), error,
                         "name must be a file's name, with no folder or leading dot");
    const Node *to = node_get(map, "to");
    for (size_t i = 0; to && i < node_count(to); i++)
        if (!check_destination(settings, node_at(to, i), error))
            return false;
    return true;
}

static const Field fields[] = {
    FIELD(RelaySettings, name, FIELD_TEXT, .fallback = "{name}", .help = "What a delivery is called"),
    FIELD(RelaySettings, key, FIELD_CHOICE, .fallback = "name", .choices = CHOICES("name", "flow"),
          .help = "Which files keep their order: those of one name, or all"),
    FIELD(RelaySettings, reading, FIELD_GROUP, .group = &reading_shape),
    {0},
};

static Str key_of(const void *data, const char *name)
{
    const RelaySettings *settings = data;
    return settings->key == KEY_FLOW ? STR("flow") : str_of(name);
}

static bool ignores_body(const void *data)
{
    return !((const RelaySettings *)data)->reading.layout;
}

/* Keeps the errors, and the first warnings. Returns false once there are too many errors. */
static bool keep_problems(Message *message, Problems *found)
{
    Problems *kept = &message->problems;
    for (size_t i = 0; i < found->n; i++)
        if (!found->items[i].warning || kept->n < MAX_PROBLEMS)
            problem_copy(kept, &found->items[i]);
    arena_reset(found->arena);
    *found = (Problems){.arena = found->arena};
    if (kept->errors < MAX_PROBLEMS)
        return true;
    problem_add(kept, &MORE_ERRORS, (Place){message->file}, "The rest of the file was not checked.");
    return false;
}

/* Returns false to stop. */
static bool convert_file(const Reading *reading, Input *input, Message *message)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Reader) reader = reader_new(reading, input, 0);
    Writer writer = writer_for(reading, WRITE_JSONL);
    g_autoptr(GString) lines = g_string_new(NULL);
    Problems found = {.arena = scratch};
    for (const Record *record; (record = reader_next(reader, &found));) {
        if (found.n > 0 && !keep_problems(message, &found))
            return false;
        if (message->problems.errors > 0)
            continue;
        writer_add(&writer, record, lines, input->name, &found);
        if (lines->len < PRODUCE_BYTES)
            continue;
        if (!message_produce(message, str_of_string(lines)))
            return false;
        g_string_truncate(lines, 0);
    }
    return keep_problems(message, &found) && message_produce(message, str_of_string(lines));
}

static void convert(const Reading *reading, Message *message)
{
    g_autoptr(Input) input = input_from_memory(message->file, message->body);
    g_autoptr(Unpacker) unpacker = unpacker_new(unpacking_by(reading), input);
    for (Input *file; (file = unpacker_next(unpacker, &message->problems));)
        if (!convert_file(reading, file, message))
            return;
}

static void prepare(const void *data, Message *message, Arena *arena)
{
    const RelaySettings *settings = data;
    message->key = key_of(settings, message->file);
    GString *name = expand(settings->name, message->file, sequence_text(message->arrival, arena), arena);
    if (settings->reading.layout) {
        convert(&settings->reading, message);
        if (!g_str_has_suffix(name->str, ".jsonl"))
            g_string_append(name, ".jsonl");
    }
    message->value = name->str;
}

static void apply(Work *work, Message *const *messages, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        Message *message = messages[i];
        work_send(work, &(Output){.name = message->value,
                                  .keys = {&message->key, 1},
                                  .causes = {&message->id, 1},
                                  .body_of = message});
    }
}

const FlowKind relay_flow = {
    .name = "relay",
    .settings = &(const Shape){sizeof(RelaySettings), fields, check_settings},
    .prepare = prepare,
    .apply = apply,
    .inputs = {.key_of = key_of, .ignores_body = ignores_body},
    .cases = {.hold_keys = true},
    .outputs = {.need_destination = true},
};
