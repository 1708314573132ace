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

/* What stands for {partner} in a file of our own. */
#define OUR_NAME "own"

/* Fills in the pattern. Returns NULL if it has a brace that starts none of `words`. */
static GString *expand(const char *pattern, Headers words, Arena *arena)
{
    GString *out = arena_string(arena);
    for (const char *p = pattern; *p; p++) {
        if (*p != '{') {
            g_string_append_c(out, *p);
            continue;
        }
        g_autofree char *word = g_strndup(p + 1, strcspn(p + 1, "}"));
        const char *value = headers_get(&words, word);
        p = strchr(p, '}');
        if (!p || !value)
            return NULL;
        g_string_append(out, value);
    }
    return out;
}

static GString *name_by(const char *pattern, const char *name, const char *id, const char *partner,
                        Arena *arena)
{
    Header words[] = {{"name", name}, {"id", id}, {"partner", partner ? partner : OUR_NAME}};
    return expand(pattern, (Headers){words, G_N_ELEMENTS(words)}, arena);
}

/* Whose `name` a file has unless its receiver has one too. A side's is for what it gets, or if it gets
 * nothing, for what it sends. */
static const RelaySettings *naming_of_sender(const Side *sender)
{
    return side_settings(side_has_destination(sender) ? flow_side(side_flow(sender), NULL) : sender);
}

static const RelaySettings *naming_between(const Side *sender, const Side *receiver)
{
    const RelaySettings *ours = side_settings(flow_side(side_flow(receiver), NULL));
    const RelaySettings *receivers = side_settings(receiver);
    return g_str_equal(ours->name, receivers->name) ? naming_of_sender(sender) : receivers;
}

static bool has_option(const Node *endpoint, const char *key, const char *value)
{
    const Node *option = node_get(endpoint, key);
    return option && g_strcmp0(option->text, value) == 0;
}

/* Other kinds give each delivery a name of its own. A relay's may repeat, and then some ways to upload would
 * write one file over another unseen. */
static bool check_destination(const Side *sender, const Side *receiver, const Node *endpoint, GError **error)
{
    const RelaySettings *settings = naming_between(sender, receiver);
    if (endpoint->type != NODE_MAP || strstr(settings->name, "{id}"))
        return true;
    if (has_option(endpoint, "upload", "direct") && !has_option(endpoint, "exists", "replace"))
        return node_fail(endpoint, error,
                         "`upload: direct` cannot see that a name is taken; put {id} in `name`, or "
                         "set `exists: replace`");
    if (node_get(endpoint, "temp_suffix") && !strstr(settings->name, "{name}") && settings->key != KEY_FLOW)
        return node_fail(endpoint, error,
                         "with `temp_suffix`, files of one name must go one at a time; put {id} or {name} in "
                         "`name`, or set `key: flow`");
    return true;
}

static bool check_settings(void *value, const Node *map, Arena *arena, GError **error)
{
    const RelaySettings *settings = value;
    const GString *name = name_by(settings->name, "name", "id", NULL, arena);
    if (!name)
        return node_fail(node_get(map, "name"), error,
                         "name may hold {name}, {id} and {partner}, and no other braces");
    if (name->len == 0 || name->str[0] == '.' || strchr(name->str, '/'))
        return node_fail(node_get(map, "name"), error,
                         "name must be a file's name, with no folder or leading dot");
    return true;
}

static const Field fields[] = {
    FIELD(RelaySettings, name, FIELD_TEXT, .fallback = "{name}", .per_side = true,
          .help = "What a delivery is called"),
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

static char *delivery_name(const RelaySettings *naming, const Message *message, Arena *arena)
{
    const RelaySettings *reading = message->settings;
    GString *name = name_by(naming->name, message->file, sequence_text(message->arrival, arena),
                            message->origin.partner, arena);
    if (reading->reading.layout && !g_str_has_suffix(name->str, ".jsonl"))
        g_string_append(name, ".jsonl");
    return name->str;
}

/* What another flow hands over is our own output, whoever owns it. */
static const Side *sender_of(const Message *message)
{
    bool is_partners = message->origin.sender == SENDER_PARTNER;
    return is_partners ? message->side : flow_side(side_flow(message->side), NULL);
}

static Output output_of(const Message *message)
{
    return (Output){.name = message->value, .owner = message->origin.partner, .body_of = message};
}

static void prepare(const void *data, Message *message, Arena *arena)
{
    const RelaySettings *settings = data;
    message->key = key_of(settings, message->file);
    message->value = delivery_name(naming_of_sender(sender_of(message)), message, arena);
    Output output = output_of(message);
    if (message_check_receiver(message, &output) && settings->reading.layout)
        convert(&settings->reading, message);
}

static void apply(Work *work, Message *const *messages, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        Message *message = messages[i];
        Output output = output_of(message);
        Sides receivers = work_receivers(work, &output);
        output.keys = (Strs){&message->key, 1};
        output.causes = (Ints){&message->id, 1};
        for (size_t r = 0; r < receivers.n; r++) {
            output.side = receivers.items[r];
            output.name =
                delivery_name(naming_between(sender_of(message), output.side), message, work->arena);
            work_send(work, &output);
        }
    }
}

const FlowKind relay_flow = {
    .name = "relay",
    .settings = &(const Shape){sizeof(RelaySettings), fields, check_settings},
    .prepare = prepare,
    .apply = apply,
    .inputs = {.kinds = CHOICES("files"), .key_of = key_of, .ignores_body = ignores_body},
    .cases = {.hold_keys = true},
    .outputs = {.ownership = OWNED_BY_SENDER,
                .need_destination = true,
                .check_destination = check_destination},
};
