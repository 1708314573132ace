/* EDIFACT COARRI: a terminal's report of what it loaded or discharged. */
#include "flow/ocean/convert.h"

#include "format/edifact.h"

static const ProblemDef OTHER_MESSAGE = {"other-message", "Only COARRI reports moves."};
static const ProblemDef BAD_COARRI = {"bad-coarri"};

/* What the segments before the first EQD say. */
typedef struct {
    Str values[N_MOVE_FIELDS];
    Str places[2];    /* By the direction's own qualifier, and by 165. */
    Str operators[2]; /* CF, and CA. */
    Str issued;
    bool is_load, is_change;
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

static Str time_sent(const Segment *unb, Arena *arena)
{
    Str day = unb ? segment_at(unb, 4, 1) : STR("");
    if (day.n == 0)
        return STR("");
    return time_of(str_of(arena_printf(arena, "%s%s", day.p, segment_at(unb, 4, 2).p)),
                   day.n == strlen("YYMMDD") ? STR("201") : STR("203"), arena);
}

static void read_bgm(Heading *heading, const Segment *bgm)
{
    Str document = segment_at(bgm, 1, 1), function = segment_at(bgm, 3, 1);
    heading->is_load = is_one_of(document, CHOICES("46", "270", "122"));
    if (heading->is_load || is_one_of(document, CHOICES("44", "98", "119")))
        heading->values[MOVE_KIND] = heading->is_load ? STR("LOAD") : STR("DISCHARGE");
    heading->values[MOVE_CANCELLED] = str_is(function, "1") ? STR("Y") : STR("");
    heading->is_change = is_one_of(function, CHOICES("4", "5"));
}

static void read_heading(Heading *heading, const Segment *segment, Arena *arena)
{
    Str qualifier = segment_at(segment, 1, 1), first = segment_at(segment, 2, 1);
    if (segment_is(segment, "BGM")) {
        read_bgm(heading, segment);
    } else if (segment_is(segment, "TDT") && str_is(qualifier, "20")) {
        heading->values[MOVE_VOYAGE] = first;
        heading->values[MOVE_VESSEL] = segment_at(segment, 8, segment_at(segment, 8, 1).n > 0 ? 1 : 4);
    } else if (segment_is(segment, "LOC") &&
               is_one_of(qualifier, CHOICES(heading->is_load ? "9" : "11", "165"))) {
        heading->places[str_is(qualifier, "165")] =
            str_of(arena_printf(arena, "%s%s", first.p, segment_at(segment, 3, 1).p));
    } else if (segment_is(segment, "NAD") && is_one_of(qualifier, CHOICES("CF", "CA"))) {
        heading->operators[str_is(qualifier, "CA")] = first;
    } else if (segment_is(segment, "DTM") && str_is(qualifier, "137")) {
        heading->issued = time_in(segment, arena);
    }
}

/* `eqd` is followed by its own segments, up to `end`. */
static void add_move(Conversion *self, const Heading *heading, const Segment *eqd, const Segment *end,
                     Arena *arena)
{
    if (!str_is(segment_at(eqd, 1, 1), "CN") ||
        is_one_of(segment_at(eqd, 5, 1), CHOICES("4", "5", "7", "14")))
        return;
    Str values[N_MOVE_FIELDS], fullness = segment_at(eqd, 6, 1);
    memcpy(values, heading->values, sizeof values);
    values[MOVE_CONTAINER] = segment_at(eqd, 2, 1);
    values[MOVE_TYPE] = segment_at(eqd, 3, 1);
    values[MOVE_EMPTY] = str_is(fullness, "4") ? STR("Y") : str_is(fullness, "5") ? STR("N") : fullness;
    values[MOVE_SITE] = heading->places[heading->places[0].n == 0];
    values[MOVE_OPERATOR] = heading->operators[heading->operators[0].n == 0];
    bool other_leg = false;
    for (const Segment *own = eqd + 1; own < end; own++) {
        Str qualifier = segment_at(own, 1, 1);
        other_leg |= segment_is(own, "TDT");
        if (segment_is(own, "DTM") && !(other_leg && values[MOVE_TIME].n > 0) &&
            (str_is(qualifier, "203") || (str_is(qualifier, "7") && values[MOVE_TIME].n == 0)))
            values[MOVE_TIME] = time_in(own, arena);
        else if (segment_is(own, "RFF") && str_is(qualifier, "BN"))
            values[MOVE_BOOKING] = segment_at(own, 1, 2);
        else if (segment_is(own, "NAD") && str_is(qualifier, "CF"))
            values[MOVE_OPERATOR] = segment_at(own, 2, 1);
    }
    if (heading->is_change)
        values[MOVE_CHANGED_AT] = heading->issued.n > 0 ? heading->issued : values[MOVE_TIME];
    conversion_add(self, FACT_MOVE, values, eqd->line);
}

static void read_message(Conversion *self, const EdifactMessage *message, Problems *problems)
{
    Arena *arena = problems->arena;
    Heading heading = {.issued = time_sent(message->interchange, arena)};
    const Segment *segment = message->segments.items, *end = segment + message->segments.n;
    for (; segment < end && !segment_is(segment, "EQD"); segment++)
        read_heading(&heading, segment, arena);
    if (heading.values[MOVE_KIND].n == 0) {
        problem_add(problems, &BAD_COARRI, (Place){self->file, message->line, "BGM"},
                    "It says neither load (46, 270 or 122) nor discharge (44, 98 or 119).");
        return;
    }
    while (segment < end) {
        const Segment *eqd = segment++;
        while (segment < end && !segment_is(segment, "EQD"))
            segment++;
        add_move(self, &heading, eqd, segment, arena);
    }
}

static bool take(void *user, const EdifactMessage *message, Problems *problems)
{
    Conversion *self = user;
    if (message->type.n > 0 && !str_is(message->type, "COARRI"))
        problem_add(problems, &OTHER_MESSAGE, (Place){self->file, message->line},
                    "This is a message of type %s.", message->type.p);
    if (problems->errors == 0)
        read_message(self, message, problems);
    if (problems->n == 0)
        return true;

    Excerpt excerpt = excerpt_new(problems->arena);
    excerpt_start(&excerpt, (ExcerptForm){0});
    excerpt_add(&excerpt, message->advice, 1);
    excerpt_add(&excerpt, message->heading, 1);
    excerpt_add(&excerpt, message->raw, excerpt_file_line(&self->lines, message->line));
    Problems placed = {.arena = problems->arena};
    sheet_report(&(Sheet){.lines = self->lines}, problems, &placed);
    return conversion_add_flawed(self, excerpt_part(&excerpt, STR("")), &placed);
}

void coarri_convert(Conversion *self, Str bytes)
{
    edifact_read(bytes, self->file, self->rules->reading.max_record, take, self);
}
