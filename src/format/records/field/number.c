/* Reads a number, and holds it to its bounds. */
#include "format/records/field/private.h"

static const ProblemDef NOT_A_NUMBER = {
    "not-a-number", "Write it like 1250.5: a point for decimals, and no comma, sign, unit or currency."};
static const ProblemDef COMMA = {
    "not-a-number", "Write it like 1250.5, or set `decimal` to comma if that is its decimal mark.",
    .partner_advice = "Write it like 1250.5, or tell us if a comma is your decimal mark."};
static const ProblemDef EITHER_POINT = {"ambiguous-number", "Write it like 1250 or 1,250."};
static const ProblemDef UNSTATED_POINT = {
    "ambiguous-number", "If it marks decimals, set `decimal` to point. If not, leave it out.",
    .partner_advice =
        "If it marks decimals, tell us that a point is your decimal mark. If not, leave it out."};
static const ProblemDef NOT_WHOLE = {"not-whole", "Give it without a fraction."};
static const ProblemDef OUT_OF_RANGE = {"out-of-range", "Correct the figure."};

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
        return check_report(check, &OUT_OF_RANGE, "It must be above %.*s.", STR_ARG(field->above));
    if (field->min.n > 0 && decimal_compare(number, field->min) < 0)
        return check_report(check, &OUT_OF_RANGE, "It must be at least %.*s.", STR_ARG(field->min));
    if (field->max.n > 0 && decimal_compare(number, field->max) > 0)
        return check_report(check, &OUT_OF_RANGE, "It must be at most %.*s.", STR_ARG(field->max));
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

bool field_may_have_thousands_point(Str number)
{
    return number.n >= 5 && number.n <= 7 && number.p[number.n - 4] == '.' && number.p[0] != '0';
}

/* Gives 1250.5 for 1250,5, 1.250,5 or 1 250,5, and nothing for text of any other form. */
static Str from_decimal_comma(Str s, Arena *arena)
{
    Str fraction = s, whole = str_cut(&fraction, ',');
    char gap = memchr(whole.p, ' ', whole.n) ? ' ' : '.';
    bool grouped = memchr(whole.p, gap, whole.n);
    for (size_t i = 0; grouped && i < whole.n; i++)
        if (i > 0 && (whole.n - i) % 4 == 0 ? whole.p[i] != gap : !g_ascii_isdigit(whole.p[i]))
            return STR("");
    Str number = str_without(whole, (Str){&gap, 1}, arena);
    if (fraction.n > 0)
        number = str_of(arena_printf(arena, "%.*s.%.*s", STR_ARG(number), STR_ARG(fraction)));
    return field_is_number(number) ? number : STR("");
}

/* A point stays a decimal mark even beside `decimal: comma`, since a workbook's numbers come with one. */
static bool read_decimal_mark(const Check *check, Str *value)
{
    const FieldContext *context = check->context;
    if (field_is_number(*value)) {
        if ((context->decimal_comma || context->doubtful_point) && field_may_have_thousands_point(*value))
            return check_report(check, context->decimal_comma ? &EITHER_POINT : &UNSTATED_POINT,
                                "Its point may separate thousands or decimals.");
        return true;
    }
    *value = from_decimal_comma(*value, context->arena);
    return (value->n > 0 && context->decimal_comma) ||
           check_report(check, value->n > 0 ? &COMMA : &NOT_A_NUMBER, "It is not a plain number.");
}

bool check_number(const Check *check, Str *value)
{
    if (!read_decimal_mark(check, value))
        return false;
    Decimal number = decimal_of(*value);
    if (check->field->kind == KIND_WHOLE) {
        if (number.fraction.n > 0)
            return check_report(check, &NOT_WHOLE, "It is not a whole number.");
        size_t digits = (size_t)(number.whole.p - value->p) + number.whole.n;
        *value = digits > 0 ? str_head(*value, digits) : STR("0");
    }
    return !check->field->bounded || check_range(check, number);
}
