/* From a message to stored facts. */
#include "engine/flow.h"
#include "flow/ocean/hub/outbox.h"
#include "flow/ocean/hub/ownership.h"
#include "flow/ocean/rules/sheet_reader.h"
#include "format/table/table.h"

#include <inttypes.h>

typedef struct {
    FactRowsList packs;
    Strs deeds;              /* Of its pins. */
    int64_t n_cancellations; /* Among its moves. */
    const char *reason;      /* Why it gives no facts; or NULL. */
} Prepared;

static void add_references(Message *message, FactKind kind, const Str *values, Arena *arena)
{
    Str name = fact_reference(kind, values);
    if (name.n > 0)
        list_add(arena, &message->references, arena_copy(arena, name));
    if (kind == FACT_MOVE || kind == FACT_DELTA) {
        Str booking = values[kind == FACT_MOVE ? MOVE_BOOKING : DELTA_BOOKING];
        if (booking.n > 0)
            list_add(arena, &message->references, arena_copy(arena, booking));
    }
}

static Str deed_of(const Str *pin, Arena *arena)
{
    Str call = pin[PIN_CALL];
    return str_of(arena_printf(arena, "%spinned the %s of %.*s%.*s%s%.*s", call.n > 0 ? "" : "un",
                               str_is_word(pin[PIN_END], "origin") ? "origin" : "destination",
                               STR_ARG(pin[PIN_CONTAINER]), STR_ARG(pin[PIN_DELTA]),
                               call.n > 0 ? " to call " : "", STR_ARG(call)));
}

static void pack_sheet(const Sheet *sheet, Message *message, Prepared *prepared, Arena *arena)
{
    FactRowsList *packs = &prepared->packs;
    FactKind kind = sheet->kind->kind;
    g_autoptr(SheetReader) reader = sheet_reader_new(sheet, message->file);
    Problems found = {.arena = arena};
    Table table = {TABLE_TABS, arena_string(arena)};
    FactRows moves = {FACT_MOVE};
    for (const Record *record; (record = sheet_reader_next(reader, &found));) {
        char number[NUMBER_ROOM];
        int64_t line = excerpt_file_line(&sheet->lines, record->line);
        Str cells[1 + MAX_FACT_FIELDS] = {cell_of_count(line, number)}, *values = cells + 1;
        if (record->bad && sheet->kind->field_of[0] >= 0)
            list_add(arena, &message->references,
                     arena_copy(arena, record->values[sheet->kind->field_of[0]]));
        if (!sheet_fact(sheet, record, values, message->file, &found))
            continue;
        add_references(message, kind, values, arena);
        if (kind == FACT_PIN)
            list_add(arena, &prepared->deeds, deed_of(values, arena));
        table_add(&table, cells, 1 + sheet->kind->n_fields);
        if (kind == FACT_MOVE) {
            int64_t time = fact_moment(values[MOVE_TIME]).seconds;
            moves.newest = MAX(moves.newest, time);
            prepared->n_cancellations += fact_says_yes(values[MOVE_CANCELLED]);
            continue;
        }
        list_add(arena, packs,
                 (FactRows){.kind = kind,
                            .key = fact_key(kind, values, arena),
                            .line = line,
                            .newest = kind == FACT_REPORT ? fact_moment(values[REPORT_ISSUED]).seconds : 0,
                            .rows = arena_copy(arena, str_of_string(table.text))});
        g_string_truncate(table.text, 0);
    }
    sheet_report(sheet, &found, &message->problems);
    moves.rows = str_of_string(table.text);
    if (moves.rows.n > 0)
        list_add(arena, packs, moves);
}

/* For a message that split made to tell of something, and not to be read. Returns whether it is one. */
static bool prepare_notice(Message *message, Prepared *prepared, Arena *arena)
{
    if (message->edited)
        return false;
    const char *problems = context_note(&message->context, PROBLEMS_NOTE);
    if (problems) {
        problems_from_json(&message->problems, str_of(problems));
        return true;
    }
    const char *reason = context_note(&message->context, PASSED_OVER_NOTE);
    if (!reason)
        return false;
    prepared->reason = reason;
    for (Str rest = message->body; rest.n > 0;)
        list_add(arena, &message->references, str_cut(&rest, '\n'));
    return true;
}

/* Pins are an act, which the engine authorises. */
static bool may_send(Message *message, const Intake *intake)
{
    for (size_t i = 0; i < intake->sheets.n; i++) {
        FactKind kind = intake->sheets.items[i].kind->kind;
        bool is_about_moves = kind == FACT_REPORT || kind == FACT_RETRACTION;
        if (kind != FACT_PIN &&
            !message_check_sends(message, fact_kind_names[is_about_moves ? FACT_MOVE : kind]))
            return false;
    }
    return true;
}

void ocean_prepare(const void *settings, Message *message, Arena *arena)
{
    static const ActType PIN = {"pin", .open_to_sources = true};
    Prepared *prepared = arena_make(arena, Prepared, 1);
    message->value = prepared;
    if (context_note(&message->context, OUTPUT_NOTE) || prepare_notice(message, prepared, arena))
        return;

    Intake intake = intake_open(&((const OceanSettings *)settings)->rules, message, NULL, &message->problems);
    if (!may_send(message, &intake))
        return;
    for (size_t i = 0; i < intake.sheets.n; i++)
        pack_sheet(&intake.sheets.items[i], message, prepared, arena);
    for (size_t i = 0; i < intake.flawed.n; i++)
        sheet_report(&(Sheet){0}, &intake.flawed.items[i].problems, &message->problems);
    for (size_t i = 0; i < intake.passed_over.n; i++) {
        list_add(arena, &message->references, intake.passed_over.items[i].container);
        prepared->reason = intake.passed_over.items[i].reason;
    }
    if (prepared->deeds.n > 0) {
        message->act = &PIN;
        message->deed = arena_join(arena, &prepared->deeds, ", ");
    }
}

/* A message is only stored, and what it takes back may come later. So this claims no effect. */
static const char *remark_on(const Message *message, FactKind kind, Arena *arena)
{
    int64_t n = ((const Prepared *)message->value)->n_cancellations;
    const char *condition = message_may_change(message, OWNER_US) ? "there is one" : "its sender has one";
    if (kind == FACT_RETRACTION)
        return arena_printf(
            arena, ". A retraction is kept, and takes back its event's move if %s, now or later", condition);
    if (n > 0)
        return arena_printf(arena,
                            ", with %" PRId64 " cancellation%s. A cancellation is kept, and takes back its "
                            "move if %s, now or later",
                            n, plural(n), condition);
    bool is_replay = message->origin.rank != message->arrival;
    return kind == FACT_MOVE && is_replay ? ". Any changes and cancellations of them still stand" : "";
}

/* Whose a move is shows only in the next run, and until then "done" must not pass for "it counts". */
static const char *reservation_on(const Message *message, FactKind kind)
{
    if (kind != FACT_MOVE || message_may_change(message, OWNER_US))
        return "";
    return ". A row that would change another sender's move does not count, and is listed as refused once "
           "the figures are made";
}

static const char *note_of(const Message *message, Arena *arena)
{
    const Prepared *prepared = message->value;
    if (prepared->packs.n == 0)
        return prepared->reason          ? prepared->reason
               : message->problems.n > 0 ? message->problems.items[0].message
                                         : "It has no rows of its own";
    FactKind kind = prepared->packs.items[0].kind;
    int64_t n_rows = 0;
    for (size_t i = 0; i < prepared->packs.n; i++)
        n_rows += count_line_ends(prepared->packs.items[i].rows);
    return arena_printf(arena, "%" PRId64 " row%s of %s%s%s", n_rows, plural(n_rows), fact_kind_names[kind],
                        remark_on(message, kind, arena), reservation_on(message, kind));
}

static void store_facts(Work *work, OceanProgress *progress, Message *message)
{
    Admission admission = ownership_admit(work, message, &((const Prepared *)message->value)->packs);
    if (message->state == MESSAGE_HOSPITAL)
        return;
    Strs left_alone = fact_store_add(work, progress, message, &admission.packs);
    message->note = note_of(message, work->arena);
    if (admission.n_refused > 0)
        message->note = arena_printf(work->arena, "%s. Refused as not its sender's to change: %" PRId64,
                                     message->note, admission.n_refused);
    revision_note_left_alone(message, &left_alone, work->arena);
    if (left_alone.n == admission.packs.n)
        message->state = MESSAGE_FILTERED;
    else
        progress->message = message->id;
}

void ocean_apply(Work *work, Message *const *messages, size_t n)
{
    OceanProgress progress = progress_fetch(work);
    for (size_t i = 0; i < n; i++) {
        if (context_note(&messages[i]->context, OUTPUT_NOTE))
            outbox_retry_file(work, messages[i]);
        else
            store_facts(work, &progress, messages[i]);
    }
    progress_save(work, &progress);
    work_mark_within(work, NEW_FACTS, ((const OceanSettings *)work->settings)->quiet);
}
