#include "flow/relay/relay.h"

#include "format/writer.h"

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

static bool check_name(void *value, const Node *map, Arena *arena, GError **error)
{
    const GString *name = expand(((const RelaySettings *)value)->name, "name", "id", arena);
    if (!name)
        return node_fail(node_get(map, "name"), error, "name may hold {name} and {id}, and no other braces");
    return (name->len > 0 && name->str[0] != '.' && !strchr(name->str, '/')) ||
           node_fail(node_get(map, "name"), error,
                     "name must be a file's name, with no folder or leading dot");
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

static void convert(const Reading *reading, Message *message, Arena *arena)
{
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Input) input = input_from_memory(message->file, message->body);
    g_autoptr(Reader) reader = reader_new(reading, input, 0);
    Writer writer = writer_for(reading, WRITE_JSONL);
    GString *lines = arena_string(arena);
    Problems found = {.arena = scratch};
    for (const Record *record; (record = reader_next(reader, &found));) {
        if (found.n > 0 && !keep_problems(message, &found))
            return;
        if (message->problems.errors > 0)
            continue;
        writer_add(&writer, record, lines, message->file, &found);
        if (lines->len < PRODUCE_BYTES)
            continue;
        if (!message_produce(message, str_of_string(lines)))
            return;
        g_string_truncate(lines, 0);
    }
    keep_problems(message, &found);
    message_produce(message, str_of_string(lines));
}

static void prepare(const void *data, Message *message, Arena *arena)
{
    const RelaySettings *settings = data;
    message->key = key_of(settings, message->file);
    GString *name = expand(settings->name, message->file, sequence_text(message->arrival, arena), arena);
    if (settings->reading.layout) {
        convert(&settings->reading, message, arena);
        if (!g_str_has_suffix(name->str, ".jsonl"))
            g_string_append(name, ".jsonl");
    }
    message->value = name->str;
}

static void apply(Work *work, Message *const *messages, size_t n)
{
    for (size_t i = 0; i < n; i++)
        work_forward(work, messages[i], messages[i]->value);
}

const FlowKind relay_flow = {
    .name = "relay",
    .settings = &(const Shape){sizeof(RelaySettings), fields, check_name},
    .holds_key = true,
    .needs_destination = true,
    .key_of = key_of,
    .ignores_body = ignores_body,
    .prepare = prepare,
    .apply = apply,
};
