#include "flow/trips/hub/files.h"

#include "flow/trips/hub/cases.h"
#include "flow/trips/hub/stored.h"
#include "flow/trips/rules/lineup.h"
#include "store/page.h"

#include <inttypes.h>

static FileEntries read_entries(Work *work, int64_t round)
{
    Rows rows = db_query(work->tx,
                         "SELECT e.id, e.message, r.trip, e.text, e.had, e.lost, e.has FROM trip_entries e "
                         "CROSS JOIN trip_records r WHERE e.flow = :flow AND r.flow = e.flow "
                         "AND r.round = :round AND r.id = e.id ORDER BY e.id",
                         work->flow, round);
    FileEntry *entries = arena_make(work->arena, FileEntry, rows.n);
    LineupHolding *holdings = arena_make(work->arena, LineupHolding, rows.n);
    for (size_t i = 0; i < rows.n; i++) {
        FileEntry *entry = &entries[i];
        rows_next(&rows, &entry->record, &entry->message, &entry->trip, &entry->text, &entry->had,
                  &holdings[i].lost, &holdings[i].has);
    }
    const size_t *order = lineup_order(holdings, rows.n, work->arena);
    FileEntries lined_up = {0};
    for (size_t i = 0; i < rows.n; i++)
        list_add(work->arena, &lined_up, entries[order[i]]);
    return lined_up;
}

static const char *name_for(const Side *side, int64_t number, Arena *arena)
{
    const TripSettings *settings = trips_settings_of(side);
    return arena_printf(arena, "%s_%0*" PRId64 ".txt", settings->filename, (int)settings->sequence_width,
                        number);
}

static Str own_text(const FileEntries *entries, Arena *arena)
{
    GString *text = arena_string(arena);
    for (size_t i = 0; i < entries->n; i++)
        string_append(text, entries->items[i].text);
    return str_of_string(text);
}

RoundFiles files_compute(Work *work, int64_t round)
{
    RoundFiles plan = {.round = round,
                       .number = work_next_number(work, trips_settings(work)->first_sequence),
                       .entries = read_entries(work, round)};
    const Side *side;
    for (unsigned i = 0; plan.entries.n > 0 && (side = flow_side_at(work->owner, i)); i++) {
        SideFile file = {.side = side, .name = name_for(side, plan.number, work->arena)};
        if (!side_gets(side, &(Output){.name = file.name}))
            continue;
        if (side_partner(side))
            file.text = copies_write(work, side, &plan.entries, &file.copy);
        else
            file.text = own_text(&plan.entries, work->arena);
        list_add(work->arena, &plan.files, file);
    }
    return plan;
}

/* The case of a file that nobody takes stands under its first trip. */
static Str case_key(Work *work, const RoundFiles *plan)
{
    return cases_key(&(Trip){.key = plan->entries.items[0].trip}, CASE_OF_FILE, work->arena);
}

static void open_no_receiver(Work *work, const RoundFiles *plan)
{
    Str key = case_key(work, plan);
    KeyRange just_key = {.from = key, .past = str_of(text_past(key.p, work->arena))};
    if (work_cases_in(work, just_key, 1).n > 0)
        return;
    Problems problems = {.arena = work->arena};
    const char *name = name_for(flow_side(work->owner, NULL), plan->number, work->arena);
    problem_add_no_receiver(&problems, (Place){0}, &(Output){.name = name});
    Board board = board_new(work->arena);
    const Trip *first = stored_trip(work, &board, plan->entries.items[0].trip);
    if (first)
        cases_open(work, first, key, &problems);
}

/* Control records show the first side's name and delivery, and the worst fate of all. */
static void send_files(Work *work, const RoundFiles *plan)
{
    Ints causes = {0};
    for (size_t i = 0; i < plan->entries.n; i++)
        list_add(work->arena, &causes, plan->entries.items[i].message);

    const char *name = plan->files.items[0].name;
    int64_t delivery = 0;
    for (const SideFile *file = plan->files.items; file < plan->files.items + plan->files.n; file++) {
        int64_t queued = work_send(work, &(Output){.name = file->name,
                                                   .keys = {&FILE_KEY, 1},
                                                   .causes = causes,
                                                   .body = file->text,
                                                   .side = file->side});
        if (!g_str_equal(file->name, name))
            db_exec(work->tx,
                    "INSERT INTO trip_file_names VALUES (:flow, :round, :name) ON CONFLICT DO NOTHING",
                    work->flow, plan->round, file->name);
        else if (!delivery)
            delivery = queued;
        if (side_partner(file->side))
            copies_save(work, file->side, plan->round, &file->copy);
    }
    db_exec(work->tx, "INSERT INTO trip_files VALUES (:flow, :round, :name, :now, :delivery)", work->flow,
            plan->round, name, work->now, db_id(delivery));
}

bool files_publish(Work *work, const RoundFiles *plan)
{
    if (plan->entries.n == 0)
        return true;
    int64_t least = trips_settings(work)->first_sequence;
    if (work_next_number(work, least) != plan->number) {
        /* A person has meanwhile said where to go on. */
        work_mark_within(work, NEXT_FILE, 0);
        return false;
    }
    if (plan->files.n == 0) {
        open_no_receiver(work, plan);
        return false;
    }
    work_take_number(work, least);
    send_files(work, plan);
    work_close_case(work, case_key(work, plan), "The file has a receiver now");
    db_exec(work->tx, "DELETE FROM trip_entries WHERE flow = :flow", work->flow);
    return true;
}
