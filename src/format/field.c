#include "format/field.h"

#include "format/plain.h"

static const ProblemDef REQUIRED = {"required", "Fill it in."};
static const ProblemDef TOO_LONG = {"too-long", "Shorten it."};
static const ProblemDef TOO_SHORT = {"too-short", "Give it in full."};
static const ProblemDef NOT_A_CODE = {"not-a-code", "Leave out spaces and punctuation."};
static const ProblemDef NOT_DIGITS = {"not-digits"};
static const ProblemDef LOST_ZEROS = {
    "too-few-digits",
    "Usually a spreadsheet has dropped its leading zeros: format the column as text and put them back."};
static const ProblemDef EXPONENT = {"exponent", "Format the column as text and type the value again."};
static const ProblemDef NOT_A_NUMBER = {
    "not-a-number", "Write it like 1250.5: a point for decimals, and no comma, sign, unit or currency."};
static const ProblemDef THOUSANDS = {"ambiguous-number", "If the point separates thousands, leave it out.",
                                     .warning = true};
static const ProblemDef NOT_WHOLE = {"not-whole", "Give it without a fraction."};
static const ProblemDef OUT_OF_RANGE = {"out-of-range", "Correct the figure."};
static const ProblemDef NOT_LISTED = {"not-listed"};
static const ProblemDef BAD_DATE = {"bad-date"};
static const ProblemDef SWAPPED_DATE = {
    "swapped-date", "The file's other dates may have day and month swapped too: check them all, and "
                    "correct them or set `date_order`."};
static const ProblemDef AMBIGUOUS_DATE = {"ambiguous-date",
                                          "Set `date_order` to dmy or mdy, or write it as YYYY-MM-DD."};
static const ProblemDef SHEET_ERROR = {"spreadsheet-error",
                                       "Mend the formula or type the value, and save the sheet again."};
static const ProblemDef CHECK_DIGIT = {"check-digit", "Look for a mistyped digit.", .warning = true};

/* One value on its way through the checks. */
typedef struct {
    const LayoutField *field;
    const FieldContext *context;
    Str written; /* What the sender would recognise. */
} Check;

static Place place_of(const Check *check)
{
    return (Place){check->context->file, check->context->line, check->field->name, check->written};
}

G_GNUC_PRINTF(3, 4)
__attribute__((cold)) static bool report(const Check *check, const ProblemDef *def, const char *format, ...)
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

static Str to_upper(Str s, Arena *arena)
{
    char *upper = arena_alloc(arena, s.n);
    for (size_t i = 0; i < s.n; i++)
        upper[i] = g_ascii_toupper(s.p[i]);
    return (Str){upper, s.n};
}

static Str without(Str s, Str unwanted, Arena *arena)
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
        return report(check, &TOO_LONG, "It has %zu characters, and the most allowed is %zu.", length,
                      field->width);
    if (length < field->min_length)
        return report(check, &TOO_SHORT, "It has %zu character%s, and needs at least %zu.", length,
                      plural((int64_t)length), field->min_length);
    return true;
}

static bool is_sheet_error(Str value)
{
    static const char *const ERRORS[] = {"#N/A",  "#REF!",  "#VALUE!", "#NAME?",    "#DIV/0!",
                                         "#NUM!", "#NULL!", "#SPILL!", "#FORMULA!", NULL};
    for (size_t i = 0; ERRORS[i]; i++)
        if (str_is(value, ERRORS[i]))
            return true;
    return false;
}

static bool read_text(const Check *check, Str *value)
{
    if ((check->field->table || check->field->listed) && (classes_in(*value) & CLASS_LOWER))
        *value = to_upper(*value, check->context->arena);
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
        return report(check, &NOT_A_CODE, "It may hold only the letters A to Z and digits.");
    if (classes & CLASS_LOWER)
        *value = to_upper(*value, check->context->arena);
    return true;
}

static bool read_digits(const Check *check, Str value)
{
    size_t width = check->field->width;
    if (classes_in(value) != CLASS_DIGIT || value.n > width)
        return report(check, &NOT_DIGITS, "It must be exactly %zu digits, and nothing else.", width);
    if (value.n < width)
        return report(check, &LOST_ZEROS, "It has %zu digit%s, and needs %zu.", value.n,
                      plural((int64_t)value.n), width);
    return true;
}

/* A number without the zeros that lead its whole part and trail its fraction. */
typedef struct {
    Str whole, fraction;
} Decimal;

static Decimal decimal_of(Str s)
{
    size_t start = 0, point = 0, end = s.n;
    while (point < s.n && s.p[point] != '.')
        point++;
    while (start < point && s.p[start] == '0')
        start++;
    while (end > point && s.p[end - 1] == '0')
        end--;
    return (Decimal){{s.p + start, point - start}, str_skip(str_head(s, end), point + 1)};
}

/* Exact for any number of digits. */
static int decimal_compare(Decimal a, Str bound)
{
    Decimal b = decimal_of(bound);
    if (a.whole.n != b.whole.n)
        return a.whole.n < b.whole.n ? -1 : 1;
    int order = str_compare(a.whole, b.whole);
    return order != 0 ? order : str_compare(a.fraction, b.fraction);
}

static bool check_range(const Check *check, Decimal number)
{
    const LayoutField *field = check->field;
    if (field->above.n > 0 && decimal_compare(number, field->above) <= 0)
        return report(check, &OUT_OF_RANGE, "It must be above %.*s.", STR_ARG(field->above));
    if (field->min.n > 0 && decimal_compare(number, field->min) < 0)
        return report(check, &OUT_OF_RANGE, "It must be at least %.*s.", STR_ARG(field->min));
    if (field->max.n > 0 && decimal_compare(number, field->max) > 0)
        return report(check, &OUT_OF_RANGE, "It must be at most %.*s.", STR_ARG(field->max));
    return true;
}

bool field_is_number(Str s)
{
    size_t digits = 0, points = 0;
    for (size_t i = 0; i < s.n; i++) {
        digits += s.p[i] >= '0' && s.p[i] <= '9';
        points += s.p[i] == '.';
    }
    return digits > 0 && points <= 1 && digits + points == s.n;
}

/* Such as 1.250, but not 0.250 or 1250.000. */
static bool may_have_thousands_point(Str number)
{
    return number.n >= 5 && number.n <= 7 && number.p[number.n - 4] == '.' && number.p[0] != '0';
}

static bool read_number(const Check *check, Str *value)
{
    if (!field_is_number(*value))
        return report(check, &NOT_A_NUMBER, "It is not a plain number.");
    if (check->context->semicolons && may_have_thousands_point(*value))
        report(check, &THOUSANDS, "Its point is read as a decimal point.");
    Decimal number = decimal_of(*value);
    if (check->field->kind == KIND_WHOLE) {
        if (number.fraction.n > 0)
            return report(check, &NOT_WHOLE, "It is not a whole number.");
        size_t digits = (size_t)(number.whole.p - value->p) + number.whole.n;
        *value = digits > 0 ? str_head(*value, digits) : STR("0");
    }
    return !check->field->bounded || check_range(check, number);
}

static bool read_date(const Check *check, Str *value)
{
    static const char *const FORMS[] = {
        [DATE_DMY] = "DD/MM/YYYY", [DATE_MDY] = "MM/DD/YYYY", [DATE_UNSTATED] = "YYYY-MM-DD"};
    DateOrder order = check->context->date_order;
    Date date;
    switch (date_parse(*value, order, &date)) {
    case DATE_FINE:
        *value = date_format(&date, DATE_UNSTATED, arena_alloc(check->context->arena, DATE_TEXT_ROOM));
        return true;
    case DATE_IMPOSSIBLE:
        return report(check, &BAD_DATE, "There is no such day or time. Correct it, as %s HH:MM.",
                      FORMS[order]);
    case DATE_SWAPPED:
        return report(check, &SWAPPED_DATE, "It can only be %s first, but dates here are %s.",
                      order == DATE_MDY ? "day" : "month", FORMS[order]);
    case DATE_AMBIGUOUS:
        return report(check, &AMBIGUOUS_DATE, "It could be day first or month first.");
    default:
        return report(check, &BAD_DATE,
                      "It cannot be read as a date. Write %s, with a four-digit year, and then HH:MM if "
                      "there is a time.",
                      FORMS[order]);
    }
}

static bool check_intact(const Check *check)
{
    return !has_exponent(check->written) ||
           report(check, &EXPONENT, "A spreadsheet has taken it for a number and shortened it.");
}

bool field_check_identifier(const LayoutField *field, Str value, const FieldContext *context)
{
    return check_intact(&(Check){field, context, value});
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
        return read_date(check, value);
    default:
        return read_number(check, value);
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
    return report(check, &NOT_LISTED, "It is not an allowed value. Use %s.", list->str);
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

static bool read_value(const Check *check, Str *value)
{
    const LayoutField *field = check->field;
    if (value->n == 0 || str_equal(*value, field->blank)) {
        *value = field->fallback;
        return value->n > 0 || !field->required || report(check, &REQUIRED, "It is required, but blank.");
    }
    if (value->p[0] == '#' && is_sheet_error(*value))
        return report(check, &SHEET_ERROR, "It is what a spreadsheet shows for a formula with no result.");
    if (field->drop.n > 0) {
        *value = without(*value, field->drop, check->context->arena);
        if (value->n == 0)
            return report(check, &TOO_SHORT, "It holds only characters that are left out.");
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
        report(&check, &CHECK_DIGIT, "Its last digit should be %d: the digits before it, modulo 7.",
               remainder);
}
