#include "engine/records/revision.h"

#include "base/clock.h"

#include <inttypes.h>

/* Clocks differ, and files that were made together may come in any order. */
#define LEEWAY G_TIME_SPAN_HOUR

static const ProblemDef OVERRULED = {"edit-replaced", "Tell the operator if the file is wrong.",
                                     .warning = true, .partner_advice = "Tell us if the file is wrong."};
static const ProblemDef OLDER_FILE = {
    OLDER_FILE_CODE,
    "Discard this case, or retry it by its number (Apply anyway) if the older data is right.",
    .overridable = true, .partner_advice = "Nothing was changed. Tell us if the older data is right."};

Revision revision_apply(RevisedField *field, Str said, const Message *message)
{
    bool is_file = !message_is_edit(message);
    bool is_repeat = is_file && field->filed.p && str_equal(field->filed, said);
    bool differs = !str_equal(field->value, said);
    if (message->origin.rank < field->rank)
        return differs ? REVISION_LEFT_ALONE : REVISION_NONE;

    bool was_edited = field->filed.p ? !str_equal(field->filed, field->value) : field->value.n > 0;
    field->rank = message->origin.rank;
    if (is_file)
        field->filed = said.p ? said : STR("");
    if (is_repeat || !differs)
        return REVISION_NONE;
    field->value = said;
    return is_file && was_edited ? REVISION_OVERRULED : REVISION_CHANGED;
}

void revision_warn_replaced(Message *message, Place place, Str former, const char *who)
{
    if (former.n > 0)
        problem_add(&message->problems, &OVERRULED, place, "It replaces \"%.*s\", which %s had set.",
                    STR_ARG(former), who);
    else
        problem_add(&message->problems, &OVERRULED, place, "It replaces a value that %s had cleared.", who);
}

void revision_warn_overruled(Message *message, Place place, Str former)
{
    revision_warn_replaced(message, place, former, "an operator");
}

void revision_note_left_alone(Message *message, const Strs *what, Arena *arena)
{
    enum { MOST_NAMED = 8 };
    if (what->n == 0)
        return;
    GString *note = arena_string(arena);
    if (message->note)
        g_string_printf(note, "%s. ", message->note);
    Strs named = {what->items, MIN(what->n, MOST_NAMED)};
    g_string_append_printf(note, "Left alone, since later data stands: %s", arena_join(arena, &named, ", "));
    if (what->n > named.n)
        g_string_append_printf(note, " and %zu more", what->n - named.n);
    message->note = note->str;
}

/* File times are words of the form ENDPOINT:SECONDS. */

static bool is_of_endpoint(Str word, int64_t endpoint)
{
    return g_ascii_strtoll(word.p, NULL, 10) == endpoint;
}

/* 0 if no file from that endpoint has changed the record. */
static int64_t last_file_time(const char *file_times, int64_t endpoint)
{
    for (Str rest = str_of(file_times); rest.n > 0;) {
        Str word = str_cut(&rest, ' ');
        if (!is_of_endpoint(word, endpoint))
            continue;
        str_cut(&word, ':');
        return g_ascii_strtoll(word.p, NULL, 10) * SECOND;
    }
    return 0;
}

bool revision_is_older(const char *file_times, const Message *message)
{
    const ArrivalOrigin *origin = &message->origin;
    return !message->apply_anyway && origin->own_time < last_file_time(file_times, origin->endpoint) - LEEWAY;
}

bool revision_refuse_older(const char *file_times, Message *message, const char *record)
{
    if (!revision_is_older(file_times, message))
        return false;
    const ArrivalOrigin *origin = &message->origin;
    int64_t last = last_file_time(file_times, origin->endpoint);
    Arena *arena = message->problems.arena;
    problem_add(&message->problems, &OLDER_FILE, (Place){message->file},
                "The file is from %s, but %s was last changed by one from %s.",
                clock_iso(origin->own_time, arena), record, clock_iso(last, arena));
    message->state = MESSAGE_HOSPITAL;
    return true;
}

const char *revision_file_times(const char *file_times, const Message *message, Arena *arena)
{
    const ArrivalOrigin *origin = &message->origin;
    if (!origin->endpoint)
        return file_times ? file_times : "";
    const char *times =
        arena_printf(arena, "%" PRId64 ":%" PRId64, origin->endpoint, origin->own_time / SECOND);
    for (Str rest = str_of(file_times); rest.n > 0;) {
        Str word = str_cut(&rest, ' ');
        if (!is_of_endpoint(word, origin->endpoint))
            times = arena_printf(arena, "%s %.*s", times, STR_ARG(word));
    }
    return times;
}
