#include "format/records/field/plain.h"
#include "format/records/field/private.h"

static const ProblemDef REQUIRED = {"required", "Fill it in."};
static const ProblemDef TOO_LONG = {"too-long", "Shorten it."};
static const ProblemDef TOO_SHORT = {"too-short", "Give it in full."};
static const ProblemDef NOT_A_CODE = {"not-a-code", "Leave out spaces and punctuation."};
static const ProblemDef NOT_DIGITS = {"not-digits"};
static const ProblemDef LOST_ZEROS = {
    "too-few-digits",
    "Usually a spreadsheet has dropped its leading zeros: format the column as text and put them back."};
static const ProblemDef EXPONENT = {"exponent", "Format the column as text and type the value again."};
static const ProblemDef ADDED_POINT = {
    "added-point", "If a program took it for a number, export the column as text.", .warning = true};
static const ProblemDef NOT_LISTED = {"not-listed"};
static const ProblemDef SHEET_ERROR = {"spreadsheet-error",
                                       "Mend the formula or type the value, and save the sheet again."};
static const ProblemDef MERGED_AMOUNT = {"merged-amount",
                                         "Unmerge the cell, and give each row its own figure."};
static const ProblemDef CHECK_DIGIT = {"check-digit", "Look for a mistyped digit.", .warning = true};

static Place place_of(const Check *check)
{
    return (Place){check->context->file, check->context->line, check->field->name, check->written};
}

bool check_report(const Check *check, const ProblemDef *def, const char *format, ...)
{
    if (!check->context->problems)
        return false;
    va_list args;
    va_start(args, format);
    g_autofree char *cause = g_strdup_vprintf(format, args);
    va_end(args);
    problem_add(check->context->problems, def, place_of(check), "%s", cause);
    return false;
}

Str str_without(Str s, Str unwanted, Arena *arena)
{
    char *kept = arena_alloc(arena, s.n);
    size_t n = 0;
    for (size_t i = 0; i < s.n; i++) {
        bool keep = true;
        for (size_t k = 0; k < unwanted.n; k++)
            keep &= s.p[i] != unwanted.p[k];
        kept[n] = s.p[i];
        n += keep;
    }
    return (Str){kept, n};
}

static bool check_length(const Check *check, Str value)
{
    const LayoutField *field = check->field;
    if ((value.n <= field->width || field->width == 0) && field->min_length == 0)
        return true;
    size_t length = (size_t)g_utf8_strlen(value.p, (gssize)value.n);
    if (field->width > 0 && length > field->width)
        return check_report(check, &TOO_LONG, "It has %zu characters, and the most allowed is %zu.", length,
                            field->width);
    if (length < field->min_length)
        return check_report(check, &TOO_SHORT, "It has %zu character%s, and needs at least %zu.", length,
                            plural((int64_t)length), field->min_length);
    return true;
}

bool is_sheet_error(Str value)
{
    static const char *const ERRORS[] = {"#N/A",  "#REF!",  "#VALUE!", "#NAME?",    "#DIV/0!",
                                         "#NUM!", "#NULL!", "#SPILL!", "#FORMULA!", NULL};
    for (size_t i = 0; ERRORS[i]; i++)
        if (str_is(value, ERRORS[i]))
            return true;
    return str_starts(value, STR(MERGED_MARK));
}

static bool report_sheet_error(const Check *check, Str value)
{
    if (str_starts(value, STR(MERGED_MARK)))
        return check_report(check, &MERGED_AMOUNT,
                            "Its cell is merged over several rows, so it would count several times.");
    return check_report(check, &SHEET_ERROR, "It is what a spreadsheet shows for a formula with no result.");
}

static bool read_text(const Check *check, Str *value)
{
    if ((check->field->table || check->field->listed) && (classes_in(*value) & CLASS_LOWER))
        *value = arena_upper(check->context->arena, *value);
    return true;
}

/* Such as 4.17E+07. */
static bool has_exponent(Str s)
{
    Str power = s, digits = str_cut(&power, 'E');
    return str_starts(power, STR("+")) && field_is_number(digits) && field_is_number(str_skip(power, 1));
}

static bool read_code(const Check *check, Str *value)
{
    unsigned classes = classes_in(*value);
    if (classes & CLASS_OTHER)
        return check_report(check, &NOT_A_CODE, "It may hold only the letters A to Z and digits.");
    if (classes & CLASS_LOWER)
        *value = arena_upper(check->context->arena, *value);
    return true;
}

static bool read_digits(const Check *check, Str value)
{
    size_t width = check->field->width;
    if (classes_in(value) != CLASS_DIGIT || value.n > width)
        return check_report(check, &NOT_DIGITS, "It must be exactly %zu digits, and nothing else.", width);
    if (value.n < width)
        return check_report(check, &LOST_ZEROS, "It has %zu digit%s, and needs %zu.", value.n,
                            plural((int64_t)value.n), width);
    return true;
}

static bool check_intact(const Check *check)
{
    return !has_exponent(check->written) ||
           check_report(check, &EXPONENT, "A spreadsheet has taken it for a number and shortened it.");
}

bool field_check_identifier(const LayoutField *field, Str value, const FieldContext *context)
{
    Check check = {field, context, value};
    Str fraction = value, whole = str_cut(&fraction, '.');
    if (field->kind == KIND_TEXT && str_is(fraction, "0") && classes_in(whole) == CLASS_DIGIT)
        check_report(&check, &ADDED_POINT, "It is kept with its .0, so it is not the same as %.*s.",
                     STR_ARG(whole));
    return check_intact(&check);
}

static bool read_kind(const Check *check, Str *value)
{
    FieldKind kind = check->field->kind;
    if (kind != KIND_TEXT && !check_intact(check))
        return false;
    switch (kind) {
    case KIND_TEXT:
        return read_text(check, value);
    case KIND_CODE:
        return read_code(check, value);
    case KIND_DIGITS:
        return read_digits(check, *value);
    case KIND_DATE:
        return check_date(check, value);
    default:
        return check_number(check, value);
    }
}

static bool check_listed(const Check *check, Str value)
{
    const Strs *values = &check->field->values;
    if (code_table_has(check->field->listed, value))
        return true;
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < values->n; i++)
        g_string_append_printf(list, "%s%.*s", list_joint(i, values->n), STR_ARG(values->items[i]));
    return check_report(check, &NOT_LISTED, "It is not an allowed value. Use %s.", list->str);
}

static bool look_up(const Check *check, Str value)
{
    if (code_table_has(check->field->table, value))
        return true;
    if (check->context->problems)
        code_table_report_miss(check->field->table, check->field->lenient, place_of(check),
                               check->context->problems);
    return false;
}

/* ="007" and '007 are written so that a spreadsheet keeps the zeros. */
static Str without_text_guard(Str s)
{
    if (s.n > 3 && s.p[0] == '\'' && classes_in(str_skip(s, 1)) == CLASS_DIGIT)
        return str_skip(s, 1);
    if (str_starts(s, STR("=\"")) && memchr(s.p + 2, '"', s.n - 2) == s.p + s.n - 1)
        return str_trim((Str){s.p + 2, s.n - 3});
    return s;
}

static bool read_value(const Check *check, Str *value)
{
    const LayoutField *field = check->field;
    *value = without_text_guard(*value);
    if (value->n == 0 || str_equal(*value, field->blank)) {
        *value = field->fallback;
        return value->n > 0 || !field->required ||
               check_report(check, &REQUIRED, "It is required, but blank.");
    }
    if (value->p[0] == '#' && is_sheet_error(*value))
        return report_sheet_error(check, *value);
    if (field->drop.n > 0) {
        *value = str_without(*value, field->drop, check->context->arena);
        if (value->n == 0)
            return check_report(check, &TOO_SHORT, "It holds only characters that are left out.");
    }
    /* The length comes last: "Use K or L" helps the sender of KG more than "Shorten it". */
    return read_kind(check, value) && (!field->listed || check_listed(check, *value)) &&
           (!field->table || field->lenient || look_up(check, *value)) &&
           (field->kind == KIND_DATE || check_length(check, *value));
}

bool field_read(const LayoutField *field, Str *value, const FieldContext *context)
{
    if (read_value(&(Check){field, context, *value}, value))
        return true;
    *value = STR("");
    return false;
}

void field_warn(const LayoutField *field, Str value, const FieldContext *context)
{
    if (value.n == 0)
        return;
    Check check = {field, context, value};
    if (field->lenient)
        look_up(&check, value);
    if (!field->mod7)
        return;
    int remainder = 0;
    for (size_t i = 0; i + 1 < value.n; i++)
        remainder = (remainder * 10 + (value.p[i] - '0')) % 7;
    if (value.p[value.n - 1] != '0' + remainder)
        check_report(&check, &CHECK_DIGIT, "Its last digit should be %d: the digits before it, modulo 7.",
                     remainder);
}
