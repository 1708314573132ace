#include "format/edi/edifact.h"

#include <inttypes.h>

static const ProblemDef CUT_SHORT = {"cut-short", "Ask for the file again.",
                                     .partner_advice = "Send the file again."};
static const ProblemDef WRONG_COUNT = {"wrong-count", "Check that nothing is missing.", .warning = true};
static const ProblemDef WRONG_REFERENCE = {"wrong-reference", "Check that two files have not been mixed.",
                                           .warning = true};
static const ProblemDef BAD_EDIFACT = {"bad-edifact"};
static const ProblemDef BAD_ENCODING = {"bad-encoding", "Have the sender name the right one.",
                                        .partner_advice = "Name the right one in the UNB segment."};
static const ProblemDef UNUSED_BAD_ENCODING = {"bad-encoding", "Nothing uses this value.", .warning = true};

/* Of one message: a hundred for each of the 9,999 containers that a COARRI may have. */
enum { MAX_VALUES = 1000000 };

typedef struct {
    char component, element, release, terminator;
} Marks;

/* Without a UNA. A mark of \n is none, since line breaks are passed over. */
static const Marks USUAL_MARKS = {.component = ':', .element = '+', .release = '?', .terminator = '\''};
static const Marks UNOB_MARKS = {
    .component = '\x1f', .element = '\x1d', .release = '\n', .terminator = '\x1c'};

/* A value that is not text in the interchange's character set. */
typedef struct {
    size_t element, component;
    Place place;
} Garbled;

/* What has been read since the last UNB. */
typedef struct {
    bool is_open;
    int64_t n_messages, n_groups, n_in_group;
} Envelope;

typedef struct {
    Str rest;
    const char *file;
    int64_t line, max_segment;
    Marks marks;
    const char *charset;
    Envelope envelope;
    GString *value;
    LIST_OF(Garbled) garbled; /* In the segment at hand. */

    Arena *lasting, *arena; /* For the file, and for one message. */
    EdifactMessage message;
    Problems problems;
    size_t n_values;
    const EdifactHandler *handler;
    bool stopped;
} Parser;

Str segment_at(const Segment *segment, size_t element, size_t component)
{
    const Strs *components = element < segment->elements.n ? &segment->elements.items[element] : NULL;
    return components && component <= components->n ? components->items[component - 1] : STR("");
}

static Str without_lead(Str bytes)
{
    bytes = without_bom(bytes);
    while (bytes.n > 0 && g_ascii_isspace(bytes.p[0]))
        bytes = str_skip(bytes, 1);
    return bytes;
}

static bool starts_with_advice(Str text)
{
    return str_starts(text, STR("UNA")) && text.n > 3 &&
           (g_ascii_ispunct(text.p[3]) || text.p[3] == UNOB_MARKS.component);
}

/* The marks that a UNB or a UNH at the start of the text shows, if they need no UNA; or NULL. */
static const Marks *marks_of_heading(Str text)
{
    if (text.n <= 3 || (!str_starts(text, STR("UNB")) && !str_starts(text, STR("UNH"))))
        return NULL;
    return text.p[3] == USUAL_MARKS.element  ? &USUAL_MARKS
           : text.p[3] == UNOB_MARKS.element ? &UNOB_MARKS
                                             : NULL;
}

bool edifact_starts(Str bytes)
{
    Str text = without_lead(bytes);
    return starts_with_advice(text) || marks_of_heading(text);
}

bool edifact_is_test(const EdifactMessage *message)
{
    Str indicator = message->interchange ? segment_at(message->interchange, 11, 1) : STR("");
    return indicator.n > 0 && !str_is(indicator, "0");
}

/* -1 at the end. Line breaks mean nothing, wherever they stand. */
static int next_byte(Parser *self)
{
    while (self->rest.n > 0) {
        char byte = *self->rest.p;
        self->rest = (Str){self->rest.p + 1, self->rest.n - 1};
        if (byte != '\r' && byte != '\n')
            return (unsigned char)byte;
        self->line += byte == '\n' || !str_starts(self->rest, STR("\n"));
    }
    return -1;
}

static void skip_blanks(Parser *self)
{
    size_t n = 0;
    while (n < self->rest.n && (g_ascii_isspace(self->rest.p[n]) || self->rest.p[n] == '\x1a'))
        n++;
    self->line += count_line_ends(str_head(self->rest, n));
    self->rest = (Str){self->rest.p + n, self->rest.n - n};
}

static void read_advice(Parser *self)
{
    const char *start = self->rest.p;
    char advice[sizeof "UNA:+.? '" - 1];
    for (size_t i = 0; i < sizeof advice; i++)
        advice[i] = (char)next_byte(self);
    self->marks = (Marks){advice[3], advice[4], advice[6] == ' ' ? '\n' : advice[6], advice[8]};
    self->message.advice = (Str){start, (size_t)(self->rest.p - start)};
}

static const char *charset_of(Str syntax)
{
    static const char *const known[][2] = {
        {"UNOC", "ISO-8859-1"}, {"UNOD", "ISO-8859-2"}, {"UNOE", "ISO-8859-5"}, {"UNOF", "ISO-8859-7"},
        {"UNOG", "ISO-8859-3"}, {"UNOH", "ISO-8859-4"}, {"UNOI", "ISO-8859-6"}, {"UNOJ", "ISO-8859-8"},
        {"UNOK", "ISO-8859-9"}, {"UNOL", "ISO-8859-15"}};
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++)
        if (str_is(syntax, known[i][0]))
            return known[i][1];
    return "UTF-8";
}

static Str take_value(Parser *self, size_t element, size_t component, Arena *arena)
{
    Str value = str_trim(str_of_string(self->value));
    g_autofree char *text = g_str_is_ascii(self->value->str) ? g_strndup(value.p, value.n)
                                                             : g_convert(value.p, (gssize)value.n, "UTF-8",
                                                                         self->charset, NULL, NULL, NULL);
    bool sound = text && !memchr(value.p, '\0', value.n) && g_utf8_validate(text, -1, NULL);
    if (!sound) {
        Place place = {.file = self->file, .line = self->line, .value = arena_copy(arena, value)};
        list_add(self->lasting, &self->garbled,
                 (Garbled){.element = element, .component = component, .place = place});
    }
    value = arena_copy(arena, sound ? str_of(text) : STR(""));
    g_string_truncate(self->value, 0);
    return value;
}

/* A tag and a qualifier say what the rest is, so they always matter, as does all of the envelope. */
static void report_garbled(Parser *self, const Segment *segment)
{
    for (size_t i = 0; i < self->garbled.n; i++) {
        const Garbled *one = &self->garbled.items[i];
        bool matters = one->element == 0 || (one->element == 1 && one->component == 1) ||
                       str_starts(segment_at(segment, 0, 1), STR("UN")) ||
                       self->handler->uses(segment, one->element, one->component);
        problem_add(&self->problems, matters ? &BAD_ENCODING : &UNUSED_BAD_ENCODING, one->place,
                    "It holds bytes that are not of the character set that UNB names.");
    }
}

/* Fails where the file ends first, and past a limit. */
static bool read_segment(Parser *self, Segment *segment, Arena *arena)
{
    const Marks *marks = &self->marks;
    *segment = (Segment){.line = self->line};
    Strs components = {0};
    self->garbled.n = 0;
    for (int64_t size = 0, byte; size < self->max_segment && (byte = next_byte(self)) >= 0; size++) {
        char c = (char)byte;
        if (c != marks->component && c != marks->element && c != marks->terminator) {
            g_string_append_c(self->value, c == marks->release ? (char)next_byte(self) : c);
            continue;
        }
        if (++self->n_values > MAX_VALUES)
            return false;
        Str value = take_value(self, segment->elements.n, components.n + 1, arena);
        list_add(arena, &components, value);
        if (c == marks->component)
            continue;
        list_add(arena, &segment->elements, components);
        components = (Strs){0};
        if (c == marks->terminator) {
            report_garbled(self, segment);
            return true;
        }
    }
    return false;
}

static void hand_on(Parser *self, const char *end)
{
    EdifactMessage *message = &self->message;
    message->raw.n = (size_t)(end - message->raw.p);
    self->stopped = !self->handler->take(self->handler->user, message, &self->problems);
    *message = (EdifactMessage){
        .interchange = message->interchange, .advice = message->advice, .heading = message->heading};
}

static void refuse_unended(Parser *self, const char *end)
{
    Place place = {self->file, self->message.line};
    if (self->message.type.n > 0)
        problem_add(&self->problems, &CUT_SHORT, place, "The message has no UNT, so it has been cut short.");
    else
        problem_add(
            &self->problems, &BAD_EDIFACT, place,
            "What stands here belongs to no message. Look for a missing UNH, or a file that was cut short.");
    hand_on(self, end);
}

static Str without_zeros(Str reference)
{
    return str_skip(reference, strspn(reference.p, "0"));
}

/* A trailer repeats its heading's control reference. */
static void check_reference(Parser *self, const Segment *trailer, Str expected)
{
    Str reference = segment_at(trailer, 2, 1);
    if (!str_equal(without_zeros(reference), without_zeros(expected)))
        problem_add(&self->problems, &WRONG_REFERENCE,
                    (Place){self->file, trailer->line, segment_at(trailer, 0, 1).p, reference},
                    "Its heading has the reference \"%s\".", expected.p);
}

static bool has_count(const Segment *trailer, int64_t count)
{
    return g_ascii_strtoll(segment_at(trailer, 1, 1).p, NULL, 10) == count;
}

static void end_message(Parser *self, const Segment *unt)
{
    const EdifactMessage *message = &self->message;
    if (!has_count(unt, (int64_t)message->segments.n))
        problem_add(&self->problems, &WRONG_COUNT,
                    (Place){self->file, unt->line, "UNT", segment_at(unt, 1, 1)},
                    "The message has %zu segments.", message->segments.n);
    check_reference(self, unt, segment_at(&message->segments.items[0], 1, 1));
    hand_on(self, self->rest.p);
}

static void hand_on_trailer(Parser *self, Str raw, int64_t line)
{
    self->message.is_trailer = true;
    self->message.raw = raw;
    self->message.line = line;
    hand_on(self, raw.p + raw.n);
}

/* For a UNZ or a UNE, which is `raw`. */
static void check_trailer(Parser *self, const Segment *trailer, Str raw)
{
    const Envelope *envelope = &self->envelope;
    bool is_unz = segment_is(trailer, "UNZ"), counts_groups = is_unz && envelope->n_groups > 0;
    int64_t count = counts_groups ? envelope->n_groups : is_unz ? envelope->n_messages : envelope->n_in_group;
    if (!has_count(trailer, count))
        problem_add(&self->problems, &CUT_SHORT,
                    (Place){self->file, trailer->line, is_unz ? "UNZ" : "UNE", segment_at(trailer, 1, 1)},
                    "It follows %" PRId64 " %s%s, so the file may be cut short.", count,
                    counts_groups ? "group" : "message", plural(count));
    if (is_unz && envelope->is_open)
        check_reference(self, trailer, segment_at(self->message.interchange, 5, 1));
    if (self->problems.n > 0)
        hand_on_trailer(self, raw, trailer->line);
}

static void refuse_missing_unz(Parser *self)
{
    int64_t line = self->message.interchange->line;
    self->envelope.is_open = false;
    problem_add(&self->problems, &CUT_SHORT, (Place){self->file, line},
                "The interchange has no UNZ, so the file may be cut short.");
    hand_on_trailer(self, str_head(self->message.heading, 0), line);
}

/* Reads the UNB once more, into memory that outlasts its messages. */
static void begin_interchange(Parser *self, Str syntax)
{
    Str start = self->rest;
    Segment *heading = arena_make(self->lasting, Segment, 1);
    self->charset = charset_of(syntax);
    read_segment(self, heading, self->lasting);
    self->message.interchange = heading;
    self->message.heading = str_head(start, start.n - self->rest.n);
    self->envelope = (Envelope){.is_open = true};
}

/* For any segment of the envelope but a UNB. */
static void take_envelope(Parser *self, const Segment *segment, Str raw)
{
    if (segment_is(segment, "UNG")) {
        self->envelope.n_groups++;
        self->envelope.n_in_group = 0;
    } else if (segment_is(segment, "UNE")) {
        check_trailer(self, segment, raw);
    } else if (segment_is(segment, "UNZ")) {
        check_trailer(self, segment, raw);
        self->envelope = (Envelope){0};
    }
}

static void begin_message(Parser *self, const Segment *first, Str start)
{
    EdifactMessage *message = &self->message;
    message->raw = start;
    message->line = first->line;
    message->type = STR("");
    if (!segment_is(first, "UNH"))
        return;
    message->type = segment_at(first, 2, 1);
    self->envelope.n_messages++;
    self->envelope.n_in_group++;
    message->position = self->envelope.n_messages;
}

static void forget_message(Parser *self)
{
    arena_reset(self->arena);
    self->problems = (Problems){.arena = self->arena};
    self->n_values = 0;
}

static bool is_envelope(const Segment *segment)
{
    return segment_is(segment, "UNB") || segment_is(segment, "UNZ") || segment_is(segment, "UNG") ||
           segment_is(segment, "UNE") || segment_is(segment, "UNA");
}

/* Each interchange of a file may have marks of its own. One with no UNA keeps those that fit its UNB. */
static bool changes_marks(const Parser *self)
{
    const Marks *marks = marks_of_heading(self->rest);
    bool may_start = str_starts(self->rest, STR("UNB")) || !self->envelope.is_open;
    return starts_with_advice(self->rest) || (marks && may_start && marks->element != self->marks.element);
}

/* What the old marks left open is ended first. Returns false if no more can be read. */
static bool change_marks(Parser *self)
{
    if (self->message.raw.p) {
        refuse_unended(self, self->rest.p);
    } else if (self->envelope.is_open) {
        refuse_missing_unz(self);
    } else if (starts_with_advice(self->rest)) {
        read_advice(self);
    } else {
        self->marks = *marks_of_heading(self->rest);
        self->message.advice = STR("");
    }
    return !self->stopped;
}

/* Takes one segment. Returns false if no more can be read. */
static bool step(Parser *self)
{
    EdifactMessage *message = &self->message;
    Str start = self->rest;
    Segment segment;
    if (!message->raw.p)
        forget_message(self);
    if (changes_marks(self))
        return change_marks(self);
    bool whole = read_segment(self, &segment, self->arena), envelope = whole && is_envelope(&segment);
    /* Each message starts with an empty arena, and a UNB must outlast it, so those are read again. */
    bool interrupts = message->raw.p && (envelope || (whole && segment_is(&segment, "UNH")));
    if (interrupts || (envelope && segment_is(&segment, "UNB"))) {
        self->rest = start;
        self->line = segment.line;
    }
    if (interrupts) {
        refuse_unended(self, start.p);
    } else if (envelope && !segment_is(&segment, "UNB")) {
        take_envelope(self, &segment, str_head(start, start.n - self->rest.n));
    } else if (envelope && self->envelope.is_open) {
        refuse_missing_unz(self);
    } else if (envelope) {
        begin_interchange(self, segment_at(&segment, 1, 1));
    } else {
        if (!message->raw.p)
            begin_message(self, &segment, start);
        if (whole && message->type.n > 0)
            list_add(self->arena, &message->segments, segment);
        if (whole && message->type.n > 0 && segment_is(&segment, "UNT"))
            end_message(self, &segment);
    }
    return whole && !self->stopped;
}

void edifact_read(Str bytes, const char *file, int64_t max_segment, const EdifactHandler *handler)
{
    g_autoptr(Arena) lasting = arena_new();
    g_autoptr(Arena) arena = arena_new();
    Parser self = {.rest = without_bom(bytes),
                   .file = file,
                   .line = 1,
                   .max_segment = max_segment,
                   .marks = USUAL_MARKS,
                   .charset = "UTF-8",
                   .value = arena_string(lasting),
                   .lasting = lasting,
                   .arena = arena,
                   .problems.arena = arena,
                   .handler = handler};
    do
        skip_blanks(&self);
    while (self.rest.n > 0 && step(&self));

    if (self.stopped)
        return;
    if (self.rest.n > 0) {
        problem_add(&self.problems, &BAD_EDIFACT, (Place){file, self.line},
                    "%s, so the rest of the file is not read.",
                    self.n_values > MAX_VALUES ? "A message has more than a million values"
                                               : "A segment is longer than `max_record`");
        if (self.n_values <= MAX_VALUES)
            problem_word_for_partner(&self.problems,
                                     "A segment is too long, so the rest of the file is not read.");
        hand_on(&self, bytes.p + bytes.n);
    } else if (self.message.raw.p) {
        refuse_unended(&self, bytes.p + bytes.n);
    } else if (self.envelope.is_open) {
        forget_message(&self);
        refuse_missing_unz(&self);
    }
}
