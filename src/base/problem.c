#include "base/problem.h"

#include <inttypes.h>

enum { LONGEST_VALUE = 200 };

static const char *visible_value(Arena *arena, Str value)
{
    if (value.n <= LONGEST_VALUE)
        return arena_visible(arena, value);
    size_t cut = LONGEST_VALUE;
    while (cut > LONGEST_VALUE - 3 && (value.p[cut] & 0xc0) == 0x80)
        cut--;
    return arena_printf(arena, "%s...", arena_visible(arena, str_head(value, cut)));
}

static void append(Problems *problems, Problem problem)
{
    list_add(problems->arena, problems, problem);
    problems->errors += !problem.warning;
}

/* A file may have a million problems that say the same few things, so they share the texts of recent ones. */
static const char *shared(Problems *problems, size_t member, Str text)
{
    enum { RECENT = 16 };
    for (size_t i = problems->n; i > 0 && i + RECENT > problems->n; i--) {
        const char *earlier = G_STRUCT_MEMBER(const char *, &problems->items[i - 1], member);
        if (earlier && str_is(text, earlier))
            return earlier;
    }
    return arena_visible(problems->arena, text);
}

#define SHARED(problems, member, text) shared(problems, offsetof(Problem, member), text)

void problem_add(Problems *problems, const ProblemDef *def, Place place, const char *format, ...)
{
    g_autoptr(GString) message = g_string_new(NULL);
    va_list args;
    va_start(args, format);
    g_string_vprintf(message, format, args);
    va_end(args);
    const char *for_partner = NULL;
    if (def->partner_advice) {
        g_autofree char *text =
            g_strjoin(*def->partner_advice ? " " : "", message->str, def->partner_advice, NULL);
        for_partner = SHARED(problems, partner_message, str_of(text));
    }
    if (def->advice)
        g_string_append_printf(message, " %s", def->advice);

    append(problems, (Problem){.code = def->code,
                               .warning = def->warning,
                               .overridable = def->overridable,
                               .file = SHARED(problems, file, str_of(place.file)),
                               .line = place.line,
                               .field = SHARED(problems, field, str_of(place.field)),
                               .value = visible_value(problems->arena, place.value),
                               .message = SHARED(problems, message, str_of_string(message)),
                               .partner_message = for_partner});
}

void problem_word_for_partner(Problems *problems, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    problems->items[problems->n - 1].partner_message = SHARED(problems, partner_message, str_of(text));
}

void problems_show_to_partner(Problems *problems)
{
    for (Problem *problem = problems->items; problem < problems->items + problems->n; problem++)
        if (problem->partner_message)
            problem->message = problem->partner_message;
}

void problem_copy(Problems *problems, const Problem *problem)
{
    const char *for_partner = problem->partner_message;
    if (for_partner)
        for_partner = SHARED(problems, partner_message, str_of(for_partner));
    append(problems, (Problem){.code = SHARED(problems, code, str_of(problem->code)),
                               .warning = problem->warning,
                               .overridable = problem->overridable,
                               .file = SHARED(problems, file, str_of(problem->file)),
                               .line = problem->line,
                               .field = SHARED(problems, field, str_of(problem->field)),
                               .value = SHARED(problems, value, str_of(problem->value)),
                               .message = SHARED(problems, message, str_of(problem->message)),
                               .partner_message = for_partner});
}

static const char *severity(const Problem *problem)
{
    return problem->warning ? "warning" : "error";
}

void problem_describe(const Problem *problem, GString *out)
{
    if (*problem->file && problem->line > 0)
        g_string_append_printf(out, "%s:%" PRId64 ": ", problem->file, problem->line);
    else if (*problem->file)
        g_string_append_printf(out, "%s: ", problem->file);
    g_string_append_printf(out, "%s: %s", severity(problem), problem->field);
    if (*problem->value)
        g_string_append_printf(out, "%s\"%s\"", *problem->field ? " " : "", problem->value);
    if (*problem->field || *problem->value)
        g_string_append(out, ": ");
    g_string_append_printf(out, "%s [%s]\n", problem->message, problem->code);
}

void problems_print(const Problems *problems, FILE *stream)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < problems->n; i++) {
        problem_describe(&problems->items[i], g_string_truncate(line, 0));
        fputs(line->str, stream);
    }
}

static void append_member(GString *out, const char *before, const char *text)
{
    string_append_json(g_string_append(out, before), str_of(text));
}

void problem_append_json(const Problem *problem, GString *out)
{
    append_member(out, "{\"severity\": ", severity(problem));
    append_member(out, ", \"code\": ", problem->code);
    append_member(out, ", \"file\": ", problem->file);
    g_string_append_printf(out, ", \"line\": %" PRId64, problem->line);
    append_member(out, ", \"field\": ", problem->field);
    append_member(out, ", \"value\": ", problem->value);
    append_member(out, ", \"message\": ", problem->message);
    g_string_append_c(out, '}');
}

const Problem *problems_first_error(const Problems *problems)
{
    for (size_t i = 0; i < problems->n; i++)
        if (!problems->items[i].warning)
            return &problems->items[i];
    return NULL;
}

/* Whether a code says that something is unknown, so that its problems with one value have one cure. */
static bool is_of_value(const char *code)
{
    return g_str_has_prefix(code, "unknown-");
}

const char *problem_detail(const Problem *problem, Arena *arena)
{
    return is_of_value(problem->code) ? arena_upper(arena, str_of(problem->value)).p : problem->field;
}

const char *problem_title(const char *code, const char *detail, Arena *arena)
{
    GString *title = g_string_assign(arena_string(arena), code);
    g_string_replace(title, "-", " ", 0);
    if (*detail)
        g_string_append_printf(title, "%s %s", is_of_value(code) ? "" : ":", detail);
    return title->str;
}

const char *problems_cause(const Problems *problems, Arena *arena)
{
    const Problem *first = problems_first_error(problems);
    GString *cause = arena_string(arena);
    if (first->line > 0)
        g_string_append_printf(cause, "Line %" PRId64 "%s", first->line, *first->field ? ", " : "");
    g_string_append(cause, first->field);
    if (*first->value)
        g_string_append_printf(cause, "%s\"%s\"", cause->len > 0 ? " " : "", first->value);
    g_string_append_printf(cause, "%s%s", cause->len > 0 ? ": " : "", first->message);
    int64_t more = (int64_t)problems->errors - 1;
    if (more > 0)
        g_string_append_printf(cause, " (%" PRId64 " more error%s)", more, plural(more));
    return cause->str;
}

json_t *problems_to_json(const Problems *problems)
{
    json_t *array = json_array();
    for (size_t i = 0; i < problems->n; i++) {
        const Problem *p = &problems->items[i];
        json_array_append_new(array, json_pack("{ss ss ss sI ss ss ss}", "severity", severity(p), "code",
                                               p->code, "file", p->file, "line", (json_int_t)p->line, "field",
                                               p->field, "value", p->value, "message", p->message));
    }
    return array;
}

void problems_add_partner_messages(const Problems *problems, json_t *array)
{
    for (size_t i = 0; i < problems->n; i++)
        if (problems->items[i].partner_message)
            json_object_set_new(json_array_get(array, i), "partner_message",
                                json_string(problems->items[i].partner_message));
}

void problems_from_json(Problems *problems, Str json)
{
    json_auto_t *array = json.n > 0 ? json_loadb(json.p, json.n, 0, NULL) : NULL;
    for (size_t i = 0; i < json_array_size(array); i++) {
        Problem p = {0};
        const char *level;
        json_int_t line;
        if (json_unpack(json_array_get(array, i), "{ss ss ss sI ss ss ss s?s}", "severity", &level, "code",
                        &p.code, "file", &p.file, "line", &line, "field", &p.field, "value", &p.value,
                        "message", &p.message, "partner_message", &p.partner_message) != 0)
            continue;
        p.line = line;
        p.warning = g_str_equal(level, "warning");
        problem_copy(problems, &p);
    }
}
