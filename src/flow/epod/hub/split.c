/* Cuts a sheet into its loads. A load's rows are its whole content, so to leave one out would take its goods
 * off the driver's phone. A stray, which is a job's row that names no load, therefore takes the one load that
 * may lack it to the hospital, and the whole file if there are several. */
#include "engine/flow.h"
#include "flow/epod/hub/hub.h"
#include "flow/epod/rules/sheet.h"

/* Each is compared with every load. A sheet that has more is better mended as a whole. */
enum { MAX_STRAYS = 100 };

static const ProblemDef STRAY_ROW = {"row-without-load", "Give every row its load's id."};

/* What the other rows say. It is made at the first stray. */
typedef struct {
    Arena *arena;
    LIST_OF(Plan *) loads;
    GHashTable *load_of_job; /* NULL for a job that several loads name. */
    size_t n_strays;
} Survey;

static Str key_in_row(const Record *record, Level level)
{
    return row_value(record, &plan_levels[level].fields[PLAN_KEY]);
}

static void fill_blanks(Plan *load, const Record *record, Arena *arena)
{
    const PlanField *fields = plan_levels[LEVEL_LOAD].fields;
    for (size_t i = 0; fields[i].member; i++)
        if (!*load->values[i])
            load->values[i] = plan_value(&fields[i], row_value(record, &fields[i]), arena);
}

static void survey_sheet(Survey *survey, const RowSplit *split)
{
    Arena *arena = survey->arena;
    g_autoptr(Arena) scratch = arena_new();
    g_autoptr(Input) input = input_from_memory(split->file->file, split->file->body);
    g_autoptr(Reader) reader = reader_new(split->reading, input, 0);
    GHashTable *by_id = arena_table(arena);
    survey->load_of_job = arena_table(arena);
    for (const Record *record; (record = reader_next(reader, &(Problems){scratch})); arena_reset(scratch)) {
        Str id = arena_copy(scratch, key_in_row(record, LEVEL_LOAD));
        Str job = arena_copy(scratch, key_in_row(record, LEVEL_JOB));
        if (id.n == 0)
            continue;
        Plan *load = g_hash_table_lookup(by_id, id.p);
        if (!load) {
            load = plan_new(LEVEL_LOAD, arena);
            g_hash_table_insert(by_id, (void *)arena_copy(arena, id).p, load);
            list_add(arena, &survey->loads, load);
        }
        fill_blanks(load, record, arena);

        void *known = NULL;
        bool named = g_hash_table_lookup_extended(survey->load_of_job, job.p, NULL, &known);
        if (job.n > 0 && known != load)
            g_hash_table_insert(survey->load_of_job, (void *)arena_copy(arena, job).p, named ? NULL : load);
    }
}

static bool headings_agree(const Plan *a, const Plan *b)
{
    for (size_t i = 0; i < MAX_VALUES; i++)
        if (!plan_values_agree(LEVEL_LOAD, i, a->values[i], b->values[i]))
            return false;
    return true;
}

/* Finds the load that has the stray's job; or else any whose driver, vehicle and date it does not contradict.
 * Returns false if there are several. */
static bool find_owner(const Survey *survey, const Record *stray, const Plan **owner, Arena *arena)
{
    *owner = g_hash_table_lookup(survey->load_of_job, arena_copy(arena, key_in_row(stray, LEVEL_JOB)).p);
    if (*owner)
        return true;
    Plan *heading = plan_new(LEVEL_LOAD, arena);
    fill_blanks(heading, stray, arena);
    for (size_t i = 0; i < survey->loads.n; i++) {
        if (!headings_agree(heading, survey->loads.items[i]))
            continue;
        if (*owner)
            return false;
        *owner = survey->loads.items[i];
    }
    return true;
}

static bool is_about_a_job(const Record *record)
{
    for (Level level = LEVEL_JOB; level < N_LEVELS; level++)
        if (key_in_row(record, level).n > 0)
            return true;
    return false;
}

static const char *load_of_row(RowSplit *split, const Reader *reader G_GNUC_UNUSED, const Record *record,
                               Arena *arena, Problems *problems)
{
    Str id = key_in_row(record, LEVEL_LOAD);
    if (id.n > 0)
        return arena_copy(arena, id).p;
    if (!is_about_a_job(record))
        return NULL;

    Survey *survey = split->user;
    if (survey->n_strays++ == 0)
        survey_sheet(survey, split);
    const Plan *owner = NULL;
    Place place = {split->file->file, record->line, plan_levels[LEVEL_LOAD].fields[PLAN_KEY].column};
    if (survey->n_strays > MAX_STRAYS)
        problem_add(problems, &STRAY_ROW, place,
                    "It is blank or unreadable in more than %d rows, so no load was changed.", MAX_STRAYS);
    else if (!find_owner(survey, record, &owner, arena))
        problem_add(problems, &STRAY_ROW, place,
                    "It is blank or unreadable. Several loads may lack this row, so none was changed.");
    return owner ? plan_key(owner) : NULL;
}

void epod_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems)
{
    g_autoptr(Arena) arena = arena_new();
    const Reading *reading = &((const EpodSettings *)settings)->reading;
    split_rows(&(RowSplit){reading, file, load_of_row, &(Survey){arena}}, splitter, problems);
}
