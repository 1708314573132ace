/* EDIFACT COARRI: a terminal's report of what it loaded or discharged. A message gives a row of `reports`,
 * and a move for each container. What one message does to another's moves is left to reports.c and amend.c.
 */
#include "flow/ocean/rules/convert.h"

#include "flow/ocean/rules/reports.h"
#include "flow/ocean/rules/sheet_reader.h"
#include "format/edi/edifact.h"
#include "format/table/table.h"

#include <inttypes.h>

static const ProblemDef OTHER_MESSAGE = {"other-message", "Only COARRI reports moves."};
static const ProblemDef BAD_COARRI = {"bad-coarri"};
static const ProblemDef UNKNOWN_FUNCTION = {
    "unknown-function",
    "Use 9 (original), 1 (cancel), 2 (add), 3 (delete), 4 (change), 5 (replace), or 7 or 31 (repeat)."};
static const ProblemDef TEST_INTERCHANGE = {"test-interchange", .warning = true};
static const ProblemDef ASSUMED_OPERATOR = {
    "assumed-operator", "The vessel's operator may not own the box, so set `operator` if that is wrong.",
    .warning = true, .partner_advice = "If the box is another's, name its operator in NAD+CF."};

static const char IS_TEST[] = "UNB has the test indicator, so nothing in the interchange counts";
static const char IS_SHIFTED[] = "A box that was only shifted or restowed is left out";

enum { PORT_LENGTH = sizeof "NLRTM" - 1 };

typedef struct {
    Conversion *conversion;
    const Segment *last_test; /* The UNB of the last test interchange that was warned of. */
    bool has_coarri, only_other_messages, warned_of_operator;
} CoarriReader;

typedef struct {
    Str port, terminal;
} Location;

/* What the segments of a heading, or of one container, say of the site and the operator. */
typedef struct {
    Location activity, loading, discharge; /* LOC 165, 9 and 11. */
    Str operator_, carrier;                /* NAD CF and CA. */
} Parties;

/* What the segments before the first EQD say. */
typedef struct {
    Str report[N_REPORT_FIELDS];
    ReportFunction function;
    bool is_load;
    Parties parties;
    Str vessel_operator;
} Heading;

static bool is_one_of(Str value, const char *const *codes)
{
    return g_strv_contains(codes, value.p);
}

/* From CCYYMMDDHHMMSSZZZ, or a start of it, to what a sheet has. Anything else is left for that to refuse. */
static Str time_of(Str value, Str format, Arena *arena)
{
    const char *century = is_one_of(format, CHOICES("101", "201", "202", "301")) ? "20" : "";
    const char *text = arena_printf(arena, "%s%s", century, value.p);
    size_t digits = strspn(text, G_CSET_DIGITS);
    const char *zone = g_strv_contains(CHOICES("UTC", "GMT"), text + digits) ? "Z" : text + digits;
    return digits < 12 ? str_of(text)
                       : str_of(arena_printf(arena, "%.8sT%.*s%s", text, (int)digits - 8, text + 8, zone));
}

static Str time_in(const Segment *dtm, Arena *arena)
{
    return time_of(segment_at(dtm, 1, 2), segment_at(dtm, 1, 3), arena);
}

/* A time that only orders messages is done without, rather than refuse their moves for it. */
static Str if_readable(Str time)
{
    return fact_moment(time).seconds > 0 ? time : STR("");
}

static void read_unb(Heading *heading, const Segment *unb, Arena *arena)
{
    Str day = segment_at(unb, 4, 1);
    Str sent = str_of(arena_printf(arena, "%s%s", day.p, segment_at(unb, 4, 2).p));
    heading->report[REPORT_SENDER] = segment_at(unb, 2, 1);
    heading->report[REPORT_SENT] =
        if_readable(time_of(sent, day.n == strlen("YYMMDD") ? STR("201") : STR("203"), arena));
    heading->report[REPORT_ISSUED] = heading->report[REPORT_SENT];
    heading->report[REPORT_INTERCHANGE] = segment_at(unb, 5, 1);
}

static void read_bgm(Heading *heading, const Segment *bgm)
{
    Str document = segment_at(bgm, 1, 1);
    heading->is_load = is_one_of(document, CHOICES("46", "270", "122"));
    if (heading->is_load || is_one_of(document, CHOICES("44", "98", "119")))
        heading->report[REPORT_MOVE] = heading->is_load ? STR("LOAD") : STR("DISCHARGE");
    heading->report[REPORT_NUMBER] = segment_at(bgm, 2, 1);
    heading->report[REPORT_FUNCTION] = either(segment_at(bgm, 3, 1), STR("9"));
    heading->function = report_function(heading->report[REPORT_FUNCTION]);
}

static void read_party(Parties *parties, const Segment *segment)
{
    Str qualifier = segment_at(segment, 1, 1), first = segment_at(segment, 2, 1);
    if (segment_is(segment, "LOC")) {
        Location location = {first, segment_at(segment, 3, 1)};
        if (str_is(qualifier, "165"))
            parties->activity = location;
        else if (str_is(qualifier, "9"))
            parties->loading = location;
        else if (str_is(qualifier, "11"))
            parties->discharge = location;
    } else if (segment_is(segment, "NAD") && str_is(qualifier, "CF")) {
        parties->operator_ = first;
    } else if (segment_is(segment, "NAD") && str_is(qualifier, "CA")) {
        parties->carrier = first;
    }
}

static void read_heading(Heading *heading, const Segment *segment, Arena *arena)
{
    Str qualifier = segment_at(segment, 1, 1), *report = heading->report;
    if (segment_is(segment, "BGM")) {
        read_bgm(heading, segment);
    } else if (segment_is(segment, "TDT") && str_is(qualifier, "20")) {
        report[REPORT_VOYAGE] = segment_at(segment, 2, 1);
        report[REPORT_VESSEL] = either(segment_at(segment, 8, 1), segment_at(segment, 8, 4));
        heading->vessel_operator = segment_at(segment, 5, 1);
    } else if (segment_is(segment, "RFF") && str_is(qualifier, "ACW")) {
        report[REPORT_REFERENCE] = segment_at(segment, 1, 2);
    } else if (segment_is(segment, "DTM") && str_is(qualifier, "137")) {
        report[REPORT_ISSUED] = either(if_readable(time_in(segment, arena)), report[REPORT_SENT]);
    } else {
        read_party(&heading->parties, segment);
    }
}

/* LOC 165 says where the work was done, and so outranks the direction's port, unless it is a local code. */
static Location location_of(const Parties *parties, bool is_load)
{
    Location port = is_load ? parties->loading : parties->discharge;
    return parties->activity.port.n >= PORT_LENGTH || port.port.n == 0 ? parties->activity : port;
}

/* The terminal that any of the locations gives for the port; or empty. */
static Str terminal_in(const Parties *parties, Str port, bool is_load)
{
    const Location *all[] = {&parties->activity, is_load ? &parties->loading : &parties->discharge,
                             is_load ? &parties->discharge : &parties->loading};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        if (all[i]->terminal.n > 0 && str_equal_words(all[i]->port, port))
            return all[i]->terminal;
    return STR("");
}

static Str site_of(const Heading *heading, const Parties *own, Arena *arena)
{
    Str port = either(location_of(own, heading->is_load).port,
                      location_of(&heading->parties, heading->is_load).port);
    Str terminal = either(terminal_in(own, port, heading->is_load),
                          terminal_in(&heading->parties, port, heading->is_load));
    return str_of(arena_printf(arena, "%.*s%.*s", STR_ARG(port), STR_ARG(terminal)));
}

/* Empty if only the vessel's is left. */
static Str operator_of(const Heading *heading, const Parties *own, const OceanRules *rules)
{
    Str named = either(own->operator_, heading->parties.operator_);
    Str carrier = either(own->carrier, heading->parties.carrier);
    return either(either(named, carrier), str_of(rules->default_operator));
}

/* Reads the segments after `eqd`. Those after a TDT of its own are about another leg of its journey. */
static Parties read_container(const Segment *eqd, const Segment *end, Str *values, Arena *arena)
{
    Parties parties = {0};
    bool other_leg = false;
    for (const Segment *own = eqd + 1; own < end; own++) {
        Str qualifier = segment_at(own, 1, 1);
        other_leg |= segment_is(own, "TDT");
        if (segment_is(own, "DTM") && !(other_leg && values[MOVE_TIME].n > 0) &&
            (str_is(qualifier, "203") || (str_is(qualifier, "7") && values[MOVE_TIME].n == 0)))
            values[MOVE_TIME] = time_in(own, arena);
        else if (segment_is(own, "RFF") && str_is(qualifier, "BN"))
            values[MOVE_BOOKING] = segment_at(own, 1, 2);
        else if (!other_leg || (segment_is(own, "NAD") && str_is(qualifier, "CF")))
            read_party(&parties, own);
    }
    return parties;
}

/* To cancel a box of a report it is enough to name it, but a sheet of moves wants more. */
static void fill_cancellation(Str *values, const Heading *heading)
{
    values[MOVE_CANCELLED] = STR("Y");
    values[MOVE_TIME] = either(values[MOVE_TIME], heading->report[REPORT_ISSUED]);
    values[MOVE_EMPTY] = either(values[MOVE_EMPTY], STR("Y"));
    values[MOVE_SITE] = either(values[MOVE_SITE], STR("UNSTATED"));
    values[MOVE_TYPE] = either(values[MOVE_TYPE], STR("UNSTATED"));
    values[MOVE_OPERATOR] = either(values[MOVE_OPERATOR], STR("UNSTATED"));
}

static void assume_operator(CoarriReader *self, Str *values, const Heading *heading, int64_t line,
                            Problems *problems)
{
    values[MOVE_OPERATOR] = heading->vessel_operator;
    if (self->warned_of_operator || heading->vessel_operator.n == 0)
        return;
    self->warned_of_operator = true;
    problem_add(problems, &ASSUMED_OPERATOR,
                (Place){self->conversion->file, line, "TDT", heading->vessel_operator},
                "No NAD names the operator, so the vessel's carrier is taken for it.");
}

/* `eqd` is followed by its own segments, up to `end`. */
static void add_move(CoarriReader *self, const Heading *heading, const Segment *eqd, const Segment *end,
                     Problems *problems)
{
    Arena *arena = problems->arena;
    Str fullness = segment_at(eqd, 6, 1);
    Str values[N_MOVE_FIELDS] = {
        [MOVE_CONTAINER] = segment_at(eqd, 2, 1),
        [MOVE_KIND] = heading->report[REPORT_MOVE],
        [MOVE_VESSEL] = heading->report[REPORT_VESSEL],
        [MOVE_VOYAGE] = heading->report[REPORT_VOYAGE],
        [MOVE_TYPE] = segment_at(eqd, 3, 1),
        [MOVE_EMPTY] = str_is(fullness, "4")   ? STR("Y")
                       : str_is(fullness, "5") ? STR("N")
                                               : fullness,
        [MOVE_REPORT] = heading->report[REPORT_ID],
    };
    Parties own = read_container(eqd, end, values, arena);
    values[MOVE_SITE] = site_of(heading, &own, arena);
    values[MOVE_OPERATOR] = operator_of(heading, &own, self->conversion->rules);
    if (heading->function == REPORT_CANCELS)
        fill_cancellation(values, heading);
    if (heading->function == REPORT_CHANGES || heading->function == REPORT_REPLACES)
        values[MOVE_CHANGED_AT] = either(heading->report[REPORT_ISSUED], values[MOVE_TIME]);
    if (values[MOVE_OPERATOR].n == 0)
        assume_operator(self, values, heading, eqd->line, problems);
    conversion_add(self->conversion, FACT_MOVE, values, eqd->line);
}

static bool is_container(const Segment *segment)
{
    return segment_is(segment, "EQD") && str_is(segment_at(segment, 1, 1), "CN");
}

/* The same for the same message in the same interchange, however its lines are wrapped. */
static Str id_of(const EdifactMessage *message, const Heading *heading, Arena *arena)
{
    uint64_t hash = 0;
    for (size_t i = REPORT_SENDER; i < N_REPORT_FIELDS; i++)
        hash = str_hash(heading->report[i], hash);
    for (size_t s = 0; s < message->segments.n; s++) {
        const SegmentElements *elements = &message->segments.items[s].elements;
        for (const Strs *element = elements->items; element < elements->items + elements->n; element++)
            for (size_t i = 0; i < element->n; i++)
                hash = str_hash(element->items[i], hash);
    }
    return str_of(arena_printf(arena, "R%016" PRIX64, hash));
}

static bool check_heading(const Heading *heading, Place place, Problems *problems)
{
    if (heading->report[REPORT_MOVE].n == 0) {
        problem_add(problems, &BAD_COARRI, place,
                    "It says neither load (46, 270 or 122) nor discharge (44, 98 or 119).");
    } else if (heading->function == REPORT_UNKNOWN_FUNCTION) {
        place.value = heading->report[REPORT_FUNCTION];
        problem_add(problems, &UNKNOWN_FUNCTION, place, "It is not known what this function should do.");
    } else if (heading->function == REPORT_CHANGES && !fact_says_yes(heading->report[REPORT_CONTAINERS])) {
        problem_add(problems, &BAD_COARRI, place, "A change must name the containers that it changes.");
    }
    return problems->errors == 0;
}

static void read_message(CoarriReader *self, const EdifactMessage *message, Problems *problems)
{
    Arena *arena = problems->arena;
    Heading heading = {0};
    if (message->interchange)
        read_unb(&heading, message->interchange, arena);
    const Segment *segment = message->segments.items, *end = segment + message->segments.n;
    for (; segment < end && !segment_is(segment, "EQD"); segment++)
        read_heading(&heading, segment, arena);
    heading.report[REPORT_CONTAINERS] = segment < end ? STR("Y") : STR("N");
    if (!check_heading(&heading, (Place){self->conversion->file, message->line, "BGM"}, problems))
        return;

    char position[NUMBER_ROOM];
    heading.report[REPORT_POSITION] = cell_of_count(message->position, position);
    heading.report[REPORT_ID] = id_of(message, &heading, arena);
    conversion_add(self->conversion, FACT_REPORT, heading.report, message->line);
    while (segment < end) {
        const Segment *eqd = segment++;
        while (segment < end && !segment_is(segment, "EQD"))
            segment++;
        if (is_container(eqd) && is_one_of(segment_at(eqd, 5, 1), CHOICES("4", "5", "7", "14")))
            conversion_pass_over(self->conversion, segment_at(eqd, 2, 1), eqd->line, IS_SHIFTED);
        else if (is_container(eqd))
            add_move(self, &heading, eqd, segment, problems);
    }
}

/* Its faults are of no interest either, so they make way for one warning for each interchange. */
static void pass_over_test(CoarriReader *self, const EdifactMessage *message, Problems *problems)
{
    for (size_t i = 0; i < message->segments.n; i++) {
        const Segment *eqd = &message->segments.items[i];
        if (is_container(eqd))
            conversion_pass_over(self->conversion, segment_at(eqd, 2, 1), eqd->line, IS_TEST);
    }
    *problems = (Problems){.arena = problems->arena};
    if (self->last_test != message->interchange)
        problem_add(problems, &TEST_INTERCHANGE, (Place){self->conversion->file, message->interchange->line},
                    "%s.", IS_TEST);
    self->last_test = message->interchange;
}

static bool add_flawed(Conversion *conversion, const EdifactMessage *message, const Problems *problems)
{
    Excerpt excerpt = excerpt_new(problems->arena);
    excerpt_start(&excerpt, (ExcerptForm){0});
    excerpt_add(&excerpt, message->advice, 1);
    excerpt_add(&excerpt, message->heading, 1);
    excerpt_add(&excerpt, message->raw, excerpt_file_line(&conversion->lines, message->line));
    Problems placed = {.arena = problems->arena};
    sheet_report(&(Sheet){.lines = conversion->lines}, problems, &placed);
    return conversion_add_flawed(conversion, excerpt_part(&excerpt, STR("")), &placed, message->is_trailer);
}

static bool take(void *user, const EdifactMessage *message, Problems *problems)
{
    CoarriReader *self = user;
    /* The end of a file of other messages, which are all refused, loses nothing more. */
    if (message->is_trailer && (self->conversion->is_excerpt || self->only_other_messages))
        return true;
    if (message->type.n > 0) {
        self->has_coarri |= str_is(message->type, "COARRI");
        self->only_other_messages = !self->has_coarri;
    }

    if (edifact_is_test(message))
        pass_over_test(self, message, problems);
    else if (message->type.n > 0 && !str_is(message->type, "COARRI"))
        problem_add(problems, &OTHER_MESSAGE, (Place){self->conversion->file, message->line},
                    "This is a message of type %s.", message->type.p);
    else if (problems->errors == 0 && !message->is_trailer)
        read_message(self, message, problems);
    return problems->n == 0 || add_flawed(self->conversion, message, problems);
}

/* Names, addresses and free text are not used, and that is where accents stand. */
static bool uses(const Segment *segment, size_t element, size_t component)
{
    Str qualifier = segment_at(segment, 1, 1);
    if (segment_is(segment, "NAD"))
        return is_one_of(qualifier, CHOICES("CF", "CA")) && element == 2 && component == 1;
    if (segment_is(segment, "LOC"))
        return is_one_of(qualifier, CHOICES("165", "9", "11")) && element <= 3 && component == 1;
    if (segment_is(segment, "RFF"))
        return is_one_of(qualifier, CHOICES("ACW", "BN"));
    if (segment_is(segment, "TDT"))
        return str_is(qualifier, "20");
    return is_one_of(segment_at(segment, 0, 1), CHOICES("BGM", "DTM", "EQD"));
}

void coarri_convert(Conversion *self, Str bytes)
{
    EdifactHandler handler = {.take = take, .uses = uses, .user = &(CoarriReader){.conversion = self}};
    edifact_read(bytes, self->file, self->rules->reading.max_record, &handler);
}
