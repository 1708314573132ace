/* hospital list, show, retry, edit, discard and give. */
#include "app/commands.h"
#include "base/input.h"
#include "engine/hospital/hospital.h"
#include "engine/hospital/repair.h"

typedef struct {
    const char *flow, *code, *partner, *file;
    bool all, json, body, original;
} Flags;

#define FILTER_FLAGS                                                                                         \
    FIELD(Flags, flow, FIELD_TEXT, .help = "The cases of this flow"),                                        \
        FIELD(Flags, code, FIELD_TEXT, .help = "The cases with this code, such as unknown-airport"),         \
        FIELD(Flags, partner, FIELD_TEXT, .help = "The cases of this partner")

static bool read_ids(const Call *call, Ints *ids, GError **error)
{
    return call_ids(call, "case", "hospital list", ids, error);
}

/* Lists the cases that the flags choose. A flow that has left the configuration may still have some. */
static json_t *list_cases(const Hub *hub, Tx *tx, const Flags *flags)
{
    json_t *cases =
        hospital_list(tx, &(CaseFilter){.flow = flags->flow, .code = flags->code, .partner = flags->partner});
    g_autoptr(GError) error = NULL;
    if (flags->flow && json_array_size(cases) == 0 &&
        !config_check_flow_name(hub->config, flags->flow, &error))
        tx_fail(tx, ERROR_SETUP, "%s", error->message);
    return cases;
}

static void print_heading(const json_t *one)
{
    const char *key = json_text_at(one, "key"), *file = json_text_at(one, "file");
    const char *partner = json_text_at(one, "partner");
    bool is_delivery = g_str_equal(json_text_at(one, "type"), "delivery");
    bool named = *key && !g_str_equal(key, file);
    g_autoptr(GString) what = g_string_new(NULL);
    if (named)
        g_string_printf(what, "%s  %s", key, is_delivery ? "" : "in ");
    g_string_append_printf(what, "%s%s", is_delivery ? "delivery of " : "", file);
    if (partner)
        g_string_append_printf(what, " %s %s", is_delivery ? "to" : "from", partner);
    say("%" PRId64 "  %s  %s  %s", json_number_at(one, "id"), json_text_at(one, "flow"), what->str,
        json_text_at(one, "since"));
}

static void print_held(const json_t *one)
{
    int64_t held = json_number_at(one, "held");
    if (held > 0)
        say("    %" PRId64 " later one%s held behind it.", held, held == 1 ? " is" : "s are");
}

static void print_list(const json_t *cases)
{
    EACH_IN (one, cases) {
        print_heading(one);
        say("    %s [%s]", json_text_at(one, "cause"), json_text_at(one, "code"));
        print_held(one);
    }
    if (json_array_size(cases) == 0)
        puts("There are no cases.");
}

static ExitStatus list(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    Hub *hub = call->hub;
    Tx *tx = hub_read(hub, READ_QUICK, call->arena);
    return exit_fine_if(print_report(tx, list_cases(hub, tx, flags), flags->json, print_list, error));
}

const Command hospital_list_command = {
    .name = "hospital list",
    .summary = "List what was refused, and why",
    .example = "crossdock hospital list\ncrossdock hospital list --flow manifests --json",
    .flags = SHAPE(Flags, FILTER_FLAGS, JSON_FLAG(Flags)),
    .opens_hub = true,
    .needs_only_store = true,
    .run = list,
};

static void print_body(const json_t *one, const char *member, const char *title)
{
    const char *text = json_text_at(one, member);
    if (!text)
        return;
    printf("\n%s\n", title);
    for (Str rest = str_of(text); rest.n > 0;) {
        Str line = str_cut(&rest, '\n');
        line.n -= line.n > 0 && line.p[line.n - 1] == '\r';
        say("    %.*s", STR_ARG(line));
    }
    g_autofree char *size = g_strconcat(member, "_size", NULL);
    if (json_number_at(one, size) > (int64_t)strlen(text))
        say("    (That is the start of %" PRId64 " bytes; --%s prints them all.)", json_number_at(one, size),
            member);
}

static void print_case(const json_t *one)
{
    g_autoptr(Arena) arena = arena_new();
    g_autofree char *stored = json_dumps(json_object_get(one, "problems"), 0);
    Problems problems = {.arena = arena};
    problems_from_json(&problems, str_of(stored));

    print_heading(one);
    const char *state = json_text_at(one, "state"), *cause = json_text_at(one, "cause");
    if (!g_str_equal(state, "hospital"))
        say("    It is not in the hospital now, but %s%s%s", state, cause ? ": " : ".", cause ? cause : "");
    else if (problems.n == 0)
        say("    %s", cause);
    for (size_t i = 0; i < problems.n; i++) {
        GString *line = arena_string(arena);
        problem_describe(&problems.items[i], line);
        say("    %s", g_strchomp(line->str));
    }
    print_held(one);
    EACH_IN (act, json_object_get(one, "history"))
        say("    %s %s by %s", json_text_at(act, "time"), json_text_at(act, "action"),
            json_text_at(act, "who"));
    print_body(one, "body", json_text_at(one, "original") ? "As edited:" : "As it came:");
    print_body(one, "original", "As it came:");
}

static ExitStatus show(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    Hub *hub = call->hub;
    Ints ids;
    if (!read_ids(call, &ids, error))
        return EXIT_WRONG;
    int64_t id = ids.items[0];
    Tx *tx = hub_read(hub, READ_QUICK, call->arena);
    if (!flags->body && !flags->original)
        return exit_fine_if(print_report(tx, hospital_show(tx, id), flags->json, print_case, error));
    Str body = hospital_body(tx, id, flags->original);
    if (!db_commit(tx, error))
        return EXIT_WRONG;
    fwrite(body.p, 1, body.n, stdout);
    return EXIT_FINE;
}

const Command hospital_show_command = {
    .name = "hospital show",
    .operands = "ID",
    .summary = "Show a case: every problem, its body and what was done to it",
    .example = "crossdock hospital show 17\ncrossdock hospital show 17 --body > house.txt",
    .flags =
        SHAPE(Flags, FIELD(Flags, body, FIELD_BOOL, .help = "Print only its bytes, to edit them"),
              FIELD(Flags, original, FIELD_BOOL, .help = "Print only its bytes as they were before any edit"),
              JSON_FLAG(Flags)),
    .opens_hub = true,
    .needs_only_store = true,
    .run = show,
};

static bool fail_not_found(const Flags *flags, int64_t id, GError **error)
{
    g_autoptr(GString) choice = g_string_new(NULL);
    if (flags->partner)
        g_string_append_printf(choice, " of %s", flags->partner);
    if (flags->flow)
        g_string_append_printf(choice, " in %s", flags->flow);
    if (flags->code)
        g_string_append_printf(choice, " with the code %s", flags->code);
    return fail(error, ERROR_SETUP, "%" PRId64 " is %s%s, so nothing was done", id,
                choice->len > 0 ? "no case" : "not in the hospital", choice->str);
}

/* The cases that the operands name, or with none all that the flags choose. The caller frees them. */
static json_t *choose_cases(const Call *call, const Flags *flags, GError **error)
{
    Ints ids;
    if (!read_ids(call, &ids, error))
        return NULL;
    Tx *tx = hub_read(call->hub, READ_QUICK, call->arena);
    json_auto_t *cases = list_cases(call->hub, tx, flags);
    if (!db_commit(tx, error))
        return NULL;
    if (ids.n == 0)
        return json_incref(cases);

    GHashTable *by_id = arena_table(call->arena);
    EACH_IN (one, cases)
        g_hash_table_insert(by_id, (void *)arena_printf(call->arena, "%" PRId64, json_number_at(one, "id")),
                            one);
    json_auto_t *named = json_array();
    for (size_t i = 0; i < ids.n; i++) {
        json_t *one = g_hash_table_lookup(by_id, arena_printf(call->arena, "%" PRId64, ids.items[i]));
        if (!one) {
            fail_not_found(flags, ids.items[i], error);
            return NULL;
        }
        json_array_append(named, one);
    }
    return json_incref(named);
}

static Ints ids_of(const json_t *cases, Arena *arena)
{
    Ints ids = {0};
    EACH_IN (one, cases)
        list_add(arena, &ids, json_number_at(one, "id"));
    return ids;
}

static bool check_choice(const Call *call, GError **error)
{
    const Flags *flags = call->flags;
    return call->n_operands > 0 || flags->all || flags->flow || flags->code || flags->partner ||
           fail(error, ERROR_SETUP,
                "name the cases by their numbers, or with --flow, --code, --partner or --all");
}

static bool spare_overridable(const Call *call, Ints *ids, int64_t *n_left, GError **error)
{
    Tx *tx = hub_read(call->hub, READ_QUICK, call->arena);
    *n_left = repair_spare_overridable(tx, ids);
    return db_commit(tx, error);
}

static ExitStatus act(const Call *call, Repair repair, GError **error)
{
    Hub *hub = call->hub;
    json_auto_t *cases = check_choice(call, error) ? choose_cases(call, call->flags, error) : NULL;
    Ints ids = ids_of(cases, call->arena);
    int64_t count, n_left = 0;
    bool retries_group = repair == REPAIR_RETRY && call->n_operands == 0;
    if (!cases || (retries_group && !spare_overridable(call, &ids, &n_left, error)) ||
        !repair_cases(hub, repair, &ids, call_user(), &count, error))
        return EXIT_WRONG;
    say(repair == REPAIR_RETRY ? "Queued %" PRId64 " case%s again." : "Discarded %" PRId64 " case%s.", count,
        plural(count));
    if (n_left > 0)
        say("Left %" PRId64
            " case%s that only a person can judge. To apply one anyway, retry it by its number.",
            n_left, plural(n_left));
    return EXIT_FINE;
}

static ExitStatus retry(const Call *call, GError **error)
{
    return act(call, REPAIR_RETRY, error);
}

static ExitStatus discard(const Call *call, GError **error)
{
    return act(call, REPAIR_DISCARD, error);
}

#define CHOICE_FLAGS SHAPE(Flags, FILTER_FLAGS, FIELD(Flags, all, FIELD_BOOL, .help = "Every case"))

const Command hospital_retry_command = {
    .name = "hospital retry",
    .operands = "[ID...]",
    .summary = "Queue cases again, once their cause is mended",
    .example = "crossdock hospital retry 17\ncrossdock hospital retry --code unknown-airport",
    .flags = CHOICE_FLAGS,
    .opens_hub = true,
    .needs_only_store = true,
    .run = retry,
};

const Command hospital_discard_command = {
    .name = "hospital discard",
    .operands = "[ID...]",
    .summary = "Give cases up; they stay on record, and free what they held",
    .example = "crossdock hospital discard 17\ncrossdock hospital discard --flow manifests",
    .flags = CHOICE_FLAGS,
    .opens_hub = true,
    .needs_only_store = true,
    .run = discard,
};

static bool check_one_sender(const json_t *cases, GError **error)
{
    const char *first = json_text_at(json_array_get(cases, 0), "partner");
    EACH_IN (one, cases)
        if (g_strcmp0(json_text_at(one, "partner"), first) != 0)
            return fail(error, ERROR_SETUP,
                        "these cases are from several partners, such as %s and %s, so nothing was done; "
                        "choose one with --partner",
                        first, json_text_at(one, "partner"));
    return true;
}

static ExitStatus give(const Call *call, GError **error)
{
    Flags flags = *(const Flags *)call->flags;
    if (flags.code && !g_str_equal(flags.code, CODE_NOT_YOURS))
        return exit_fine_if(
            fail(error, ERROR_SETUP, "only cases with the code " CODE_NOT_YOURS " can be given"));
    flags.code = CODE_NOT_YOURS;
    json_auto_t *cases = check_choice(call, error) ? choose_cases(call, &flags, error) : NULL;
    Ints ids = ids_of(cases, call->arena);
    int64_t count;
    if (!cases || !check_one_sender(cases, error) ||
        !repair_cases(call->hub, REPAIR_GIVE, &ids, call_user(), &count, error))
        return EXIT_WRONG;
    if (count == 0)
        say("There is no such case, so nothing was given.");
    else
        say("Queued %" PRId64 " case%s again, to give %s the records.", count, plural(count),
            json_text_at(json_array_get(cases, 0), "partner"));
    return EXIT_FINE;
}

const Command hospital_give_command = {
    .name = "hospital give",
    .operands = "[ID...]",
    .summary = "Give a partner the records that it was refused as not-yours",
    .details = "What the partner sent is applied, and the records that it names become that partner's.\n"
               "The cases of one call must all be from one partner.",
    .example = "crossdock hospital give 17\ncrossdock hospital give --flow manifests --partner nordluft",
    .flags = CHOICE_FLAGS,
    .opens_hub = true,
    .needs_only_store = true,
    .run = give,
};

static bool read_draft(const char *path, int64_t max, Draft *draft, GError **error)
{
    g_autoptr(Input) input = input_open(path, max, error);
    if (!input)
        return false;
    for (Str bytes; (bytes = input_peek(input, 1)).n > 0; input_consume(input, bytes.n))
        if (!draft_add(draft, bytes, error))
            return false;
    if (input->error)
        return fail_with(error, g_error_copy(input->error));
    return draft_size(draft) > 0 ||
           fail(error, ERROR_REFUSED, "%s is empty; to give a case up, discard it", path);
}

static ExitStatus edit(const Call *call, GError **error)
{
    Hub *hub = call->hub;
    Ints ids;
    if (!read_ids(call, &ids, error))
        return EXIT_WRONG;
    int64_t id = ids.items[0];
    g_autoptr(Draft) body = draft_new(hub);
    if (!read_draft(((const Flags *)call->flags)->file, config_max_file(hub->config), body, error) ||
        !repair_edit(hub, id, body, call_user(), error))
        return EXIT_WRONG;
    say("Queued case %" PRId64 " again, as edited. The original is kept.", id);
    return EXIT_FINE;
}

const Command hospital_edit_command = {
    .name = "hospital edit",
    .operands = "ID",
    .summary = "Replace a message's body with a file, and queue it again",
    .example = "crossdock hospital show 17 --body > house.txt\ncrossdock hospital edit 17 --file house.txt",
    .flags = SHAPE(
        Flags, FIELD(Flags, file, FIELD_TEXT, .required = true, .help = "The new body; - is standard input")),
    .opens_hub = true,
    .run = edit,
};
