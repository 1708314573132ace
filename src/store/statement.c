#include "store/statement.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define PARAM_START "((void)\""

/* The hints of db.h, and what they stand for on both stores. An index of a released schema has the first. */
static const struct {
    const char *pattern, *replacement;
} hints[] = {
    {"\\bunindexed_text\\(([\\w.]+)\\)", "\\1 || ''"},
    {"\\bunindexed\\(([\\w.]+)\\)", "\\1 + 0"},
    {"\\bseek\\(([\\w.]+), ([^(),]+)\\)", "\\1 BETWEEN \\2 AND \\2"},
};

static char *spell_out_hints(const char *sql)
{
    char *text = g_strdup(sql);
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++) {
        g_autoptr(GRegex) hint = g_regex_new(hints[i].pattern, G_REGEX_RAW, 0, NULL);
        g_autofree char *before = text;
        text = g_regex_replace(hint, before, -1, 0, hints[i].replacement, 0, NULL);
    }
    return text;
}

static Str name_of(const char *written)
{
    if (g_str_has_prefix(written, PARAM_START))
        return (Str){written + strlen(PARAM_START), strcspn(written + strlen(PARAM_START), "\"")};
    const char *end = written + strlen(written), *start;
    while (end > written && end[-1] == ')')
        end--;
    for (start = end; start > written && strchr(NAME_CHARACTERS, start[-1]);)
        start--;
    return (Str){start, (size_t)(end - start)};
}

/* The argument for the parameter with this name and place; or `arguments->n`. */
static size_t find_argument(const Arguments *arguments, const char *name, size_t place)
{
    if (!arguments->written)
        return MIN(place, arguments->n);
    size_t i = 0;
    while (i < arguments->n && !str_is(name_of(arguments->written[i]), name))
        i++;
    return i;
}

static size_t find_or_add_parameter(Statement *statement, Str name)
{
    for (size_t i = 0; i < statement->n_parameters; i++)
        if (str_is(name, statement->parameters[i].name))
            return i;
    statement->parameters = g_renew(Parameter, statement->parameters, statement->n_parameters + 1);
    statement->parameters[statement->n_parameters] = (Parameter){.name = g_strndup(name.p, name.n)};
    return statement->n_parameters++;
}

Statement *statement_new(const char *sql, const Arguments *arguments, PlaceholderFn *placeholder)
{
    Statement *statement = g_new0(Statement, 1);
    g_autofree char *plain = spell_out_hints(sql);
    GString *text = g_string_new(NULL);
    bool quoted = false;
    for (const char *p = plain; *p; p++) {
        quoted ^= *p == '\'';
        if (quoted || *p != ':') {
            g_string_append_c(text, *p);
            continue;
        }
        Str name = {p + 1, strspn(p + 1, NAME_CHARACTERS)};
        size_t place = find_or_add_parameter(statement, name);
        size_t i = find_argument(arguments, statement->parameters[place].name, place);
        placeholder(text, place + 1, i < arguments->n && arguments->values[i].type >= VALUE_INTS);
        p += name.n;
    }
    statement->text = g_string_free(text, FALSE);
    return statement;
}

void statement_free(Statement *statement)
{
    for (size_t i = 0; i < statement->n_parameters; i++)
        g_free(statement->parameters[i].name);
    g_free(statement->parameters);
    g_free(statement->text);
    g_free(statement);
}

bool statement_bind(Statement *statement, const Arguments *arguments, Value *bound, GError **error)
{
    if (statement->n_parameters != arguments->n)
        return fail(error, ERROR_BUG, "%zu values were given for the %zu parameters of: %s", arguments->n,
                    statement->n_parameters, statement->text);
    for (size_t place = 0; place < statement->n_parameters; place++) {
        Parameter *parameter = &statement->parameters[place];
        if (!arguments->written || arguments->written[parameter->argument] != parameter->written) {
            size_t i = find_argument(arguments, parameter->name, place);
            if (i == arguments->n)
                return fail(error, ERROR_BUG, "no value was given for :%s of: %s", parameter->name,
                            statement->text);
            parameter->argument = i;
            parameter->written = arguments->written ? arguments->written[i] : NULL;
        }
        bound[place] = arguments->values[parameter->argument];
    }
    return true;
}
