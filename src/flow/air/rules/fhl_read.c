#include "flow/air/rules/fhl_house.h"

#include "format/records/field/field.h"

static const ProblemDef WRONG_VERSION = {"fhl-version", "Ask the sender for version 4 or 5.",
                                         .partner_advice = "Send version 4 or 5."};

Str fhl_master_number(Str line)
{
    imp_element(&line);
    return str_head(imp_element(&line), MASTER_LENGTH);
}

static void read_version(FhlReader *reader, Problems *problems)
{
    reader->version = imp_take(&reader->lines);
    Str rest = reader->version.text;
    imp_element(&rest);
    Str version = str_trim(rest);
    if (!str_is(version, "4") && !str_is(version, "5"))
        problem_add(problems, &WRONG_VERSION, (Place){reader->file, reader->version.number, "FHL", version},
                    "This version of FHL cannot be read.");
}

static void warn_of_master(const FhlReader *reader, Problems *problems)
{
    static const LayoutField serial = {.name = "AWBSerialNumber", .mod7 = true};
    Str number = fhl_master_number(reader->master.text);
    Place place = {reader->file, reader->master.number, "AirlinePrefix", str_cut(&number, '-')};
    fhl_look_up(reader, "prefixes", place.value, place, problems);
    field_warn(&serial, number, &(FieldContext){place.file, place.line, .problems = problems});
}

/* The totals in the MBI line are not checked: they are the sender's sum over houses that we may never see. */
static void read_master(FhlReader *reader, Problems *problems)
{
    ImpLine line = reader->lines.line;
    Place place = {reader->file, line.number, "MBI", line.text};
    if (!imp_has_tag(line.text, "MBI") || !key_is_master_number(fhl_master_number(line.text))) {
        problem_add(problems, &FHL_SYNTAX, place,
                    "A line such as MBI/020-12345675FRAJFK/T3K42.5 must name the master here.");
        return;
    }
    reader->master = imp_take(&reader->lines);
    warn_of_master(reader, problems);
    if (!imp_has_tag(reader->lines.line.text, "HBS"))
        problem_add(problems, &FHL_SYNTAX, place, "An HBS line, which starts a house, must follow this one.");
}

/* Moves on to an HBS line, through whatever heading stands before it. */
static bool read_heading(FhlReader *reader, Problems *problems)
{
    size_t errors = problems->errors;
    ImpLine line = reader->lines.line;
    if (imp_line_kind(line.text) == IMP_FHL) {
        read_version(reader, problems);
        read_master(reader, problems);
    } else if (imp_has_tag(line.text, "MBI")) {
        read_master(reader, problems);
    } else if (!imp_has_tag(line.text, "HBS") || reader->master.text.n == 0) {
        problem_add(problems, &FHL_SYNTAX, (Place){reader->file, line.number, .value = line.text},
                    "A message must start here, with FHL/4 or FHL/5.");
    }
    return problems->errors == errors;
}

static void skip_message(FhlReader *reader, ImpLine first)
{
    ImpLines *lines = &reader->lines;
    if (lines->line.text.p == first.text.p)
        imp_take(lines);
    while (lines->line.text.n > 0 && imp_line_kind(lines->line.text) == IMP_NONE)
        imp_take(lines);
    reader->master = (ImpLine){0};
}

FhlReader fhl_reader(const char *file, Str text, const CodeTables *tables)
{
    return (FhlReader){.file = file, .tables = tables, .lines = imp_lines(text)};
}

bool fhl_next(FhlReader *reader, FhlHouse *found, Arena *arena, Problems *problems)
{
    imp_skip_envelope(&reader->lines);
    ImpLine first = reader->lines.line;
    if (first.text.n == 0)
        return false;

    size_t errors = problems->errors;
    *found = (FhlHouse){0};
    if (read_heading(reader, problems)) {
        first = reader->lines.line;
        found->version = reader->version;
        found->master = reader->master;
        found->keyed = fhl_read_house(reader, fhl_master_number(reader->master.text), &found->house,
                                      &found->number, arena, problems);
    } else {
        found->version = imp_line_kind(first.text) == IMP_FHL ? (ImpLine){0} : reader->version;
        skip_message(reader, first);
    }
    found->text = (ImpLine){{first.text.p, reader->lines.passed - first.text.p}, first.number};
    found->bad = problems->errors > errors;
    return true;
}
