#include "format/edifact.h"

#include <inttypes.h>

static const ProblemDef CUT_SHORT = {"cut-short", "Ask for the file again."};
static const ProblemDef WRONG_COUNT = {"wrong-count", "Check that nothing is missing.", .warning = true};
static const ProblemDef BAD_EDIFACT = {"bad-edifact"};
static const ProblemDef BAD_ENCODING = {"bad-encoding", "Have the sender name the right one."};

/* Of one message: a hundred for each of the 9,999 containers that a COARRI may have. */
enum { MAX_VALUES = 1000000 };

typedef struct {
    char component, element, release, terminator;
} Marks;

typedef struct {
    Str rest;
    const char *file;
    int64_t line, max_segment;
    Marks marks;
    const char *charset;
    GString *value;

    Arena *lasting, *arena; /* For the file, and for one message. */
    EdifactMessage message;
    Problems problems;
    size_t n_values;
    EdifactTaker *take;
    void *user;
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

bool edifact_starts(Str bytes)
{
    Str text = without_lead(bytes);
    return str_starts(text, STR("UNB+")) || str_starts(text, STR("UNH+")) ||
           (str_starts(text, STR("UNA")) && text.n > 3 && g_ascii_ispunct(text.p[3]));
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

static Str take_value(Parser *self, Arena *arena)
{
    Str value = str_trim(str_of_string(self->value));
    g_autofree char *text = g_str_is_ascii(self->value->str) ? g_strndup(value.p, value.n)
                                                             : g_convert(value.p, (gssize)value.n, "UTF-8",
                                                                         self->charset, NULL, NULL, NULL);
    bool sound = text && !memchr(value.p, '\0', value.n) && g_utf8_validate(text, -1, NULL);
    if (!sound)
        problem_add(&self->problems, &BAD_ENCODING, (Place){self->file, self->line, .value = value},
                    "It holds bytes that are not of the character set that UNB names.");
    value = arena_copy(arena, sound ? str_of(text) : STR(""));
    g_string_truncate(self->value, 0);
    return value;
}

/* Fails where the file ends first, and past a limit. */
static bool read_segment(Parser *self, Segment *segment, Arena *arena)
{
    const Marks *marks = &self->marks;
    *segment = (Segment){.line = self->line};
    Strs components = {0};
    for (int64_t size = 0, byte; size < self->max_segment && (byte = next_byte(self)) >= 0; size++) {
        char c = (char)byte;
        if (c != marks->component && c != marks->element && c != marks->terminator) {
            g_string_append_c(self->value, c == marks->release ? (char)next_byte(self) : c);
            continue;
        }
        if (++self->n_values > MAX_VALUES)
            return false;
        Str value = take_value(self, arena);
        list_add(arena, &components, value);
        if (c == marks->component)
            continue;
        list_add(arena, &segment->elements, components);
        components = (Strs){0};
        if (c == marks->terminator)
            return true;
    }
    return false;
}

static void hand_on(Parser *self, const char *end)
{
    EdifactMessage *message = &self->message;
    message->raw.n = (size_t)(end - message->raw.p);
    self->stopped = !self->take(self->user, message, &self->problems);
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

static void check_count(Parser *self, const Segment *trailer)
{
    Str count = segment_at(trailer, 1, 1);
    if (g_ascii_strtoull(count.p, NULL, 10) != self->message.segments.n)
        problem_add(&self->problems, &WRONG_COUNT, (Place){self->file, trailer->line, "UNT", count},
                    "The message has %zu segments.", self->message.segments.n);
}

static bool is_envelope(const Segment *segment)
{
    return segment_is(segment, "UNB") || segment_is(segment, "UNZ") || segment_is(segment, "UNG") ||
           segment_is(segment, "UNE") || segment_is(segment, "UNA");
}

/* Takes one segment. Returns false if no more can be read. */
static bool step(Parser *self)
{
    EdifactMessage *message = &self->message;
    Str start = self->rest;
    Segment segment;
    if (!message->raw.p) {
        arena_reset(self->arena);
        self->problems = (Problems){.arena = self->arena};
        self->n_values = 0;
    }
    bool whole = read_segment(self, &segment, self->arena), envelope = whole && is_envelope(&segment);
    /* Each message starts with an empty arena, and a UNB must outlast it, so those are read again. */
    bool interrupts = message->raw.p && (envelope || (whole && segment_is(&segment, "UNH")));
    if (interrupts || (envelope && segment_is(&segment, "UNB"))) {
        self->rest = start;
        self->line = segment.line;
    }
    if (interrupts) {
        refuse_unended(self, start.p);
    } else if (envelope && segment_is(&segment, "UNB")) {
        Segment *heading = arena_make(self->lasting, Segment, 1);
        self->charset = charset_of(segment_at(&segment, 1, 1));
        read_segment(self, heading, self->lasting);
        message->interchange = heading;
        message->heading = (Str){start.p, start.n - self->rest.n};
    } else if (!envelope) {
        if (!message->raw.p) {
            message->raw = start;
            message->line = segment.line;
            message->type = segment_is(&segment, "UNH") ? segment_at(&segment, 2, 1) : STR("");
        }
        if (whole && message->type.n > 0)
            list_add(self->arena, &message->segments, segment);
        if (whole && message->type.n > 0 && segment_is(&segment, "UNT")) {
            check_count(self, &segment);
            hand_on(self, self->rest.p);
        }
    }
    return whole && !self->stopped;
}

void edifact_read(Str bytes, const char *file, int64_t max_segment, EdifactTaker *take, void *user)
{
    g_autoptr(Arena) lasting = arena_new();
    g_autoptr(Arena) arena = arena_new();
    Parser self = {without_bom(bytes),
                   file,
                   1,
                   max_segment,
                   {':', '+', '?', '\''},
                   "UTF-8",
                   arena_string(lasting),
                   lasting,
                   arena,
                   .problems.arena = arena,
                   .take = take,
                   .user = user};
    skip_blanks(&self);
    if (str_starts(self.rest, STR("UNA")))
        read_advice(&self);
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
        hand_on(&self, bytes.p + bytes.n);
    } else if (self.message.raw.p) {
        refuse_unended(&self, bytes.p + bytes.n);
    }
}
