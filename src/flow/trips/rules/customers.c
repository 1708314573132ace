#include "flow/trips/rules/customers.h"

#include "base/clock.h"
#include "base/fold.h"
#include "flow/trips/rules/change.h"
#include "format/records/reader/reader.h"

#include <sys/stat.h>

/* Half of a file that is being saved would take the other half's orders off their trips. */
#define SETTLE (2 * SECOND)

enum { ID, OWNER, LOCATION };

static const ProblemDef CUSTOMER_TWICE = {"customer-twice", "Give each customer one row."};

static int64_t stamp_of(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return 0;
    const int64_t facts[] = {info.st_mtim.tv_sec, info.st_mtim.tv_nsec, info.st_size, (int64_t)info.st_ino};
    return (int64_t)str_hash((Str){(const char *)facts, sizeof facts}, 0);
}

static void add_customer(Customers *customers, const Record *record, const char *file, Problems *problems)
{
    Arena *arena = problems->arena;
    Customer *customer = arena_make(arena, Customer, 1);
    *customer =
        (Customer){code_folded(record->values[ID], arena), code_folded(record->values[LOCATION], arena),
                   arena_copy(arena, record->values[OWNER]).p};
    const Customer *known = g_hash_table_lookup(customers, customer->id);
    if (!known)
        g_hash_table_insert(customers, (void *)customer->id, customer);
    else if (!g_str_equal(known->owner, customer->owner) || !g_str_equal(known->location, customer->location))
        problem_add(problems, &CUSTOMER_TWICE, (Place){file, record->line, "customer_id", record->values[ID]},
                    "An earlier row gives this customer another owner or location.");
}

static bool load(CustomerSheet *sheet, GError **error)
{
    g_autoptr(Input) input = input_open(sheet->path, sheet->reading.max_file, error);
    if (!input)
        return false;
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(Reader) reader = reader_new(&sheet->reading, input, 0);
    Customers *customers = arena_table(arena);
    Problems problems = {.arena = arena};
    uint64_t digest = 1;
    for (const Record *record; problems.errors == 0 && (record = reader_next(reader, &problems));) {
        add_customer(customers, record, sheet->path, &problems);
        for (size_t i = ID; i <= LOCATION; i++)
            digest = str_hash(record->values[i], digest);
    }
    if (problems.errors > 0) {
        GString *text = arena_string(arena);
        problem_describe(problems_first_error(&problems), text);
        return fail(error, ERROR_SETUP, "%s", g_strchomp(text->str));
    }
    arena_free(sheet->arena);
    sheet->arena = g_steal_pointer(&arena);
    sheet->customers = customers;
    sheet->digest = (int64_t)digest;
    sheet->fault = NULL;
    return true;
}

static void sheet_clear(void *sheet)
{
    arena_free(((CustomerSheet *)sheet)->arena);
}

static void load_or_note_fault(CustomerSheet *sheet)
{
    g_autoptr(GError) error = NULL;
    if (!load(sheet, &error))
        sheet->fault = arena_strdup(sheet->arena, error->message);
}

CustomerSheet *customer_sheet_open(const char *path, const Reading *reading, Arena *arena)
{
    CustomerSheet *sheet = arena_own(arena, arena_make(arena, CustomerSheet, 1), sheet_clear);
    sheet->path = path;
    sheet->stamp = sheet->next_stamp = stamp_of(path);
    sheet->arena = arena_new();
    sheet->reading = *reading;
    load_or_note_fault(sheet);
    return sheet;
}

bool customer_sheet_check(const CustomerSheet *sheet, GError **error)
{
    return !sheet->fault || fail(error, ERROR_SETUP, "%s", sheet->fault);
}

bool customer_sheet_renew(CustomerSheet *sheet)
{
    int64_t stamp = stamp_of(sheet->path), now = clock_steady();
    if (stamp != sheet->next_stamp) {
        sheet->next_stamp = stamp;
        sheet->next_since = now;
    }
    if (stamp == sheet->stamp || now - sheet->next_since < SETTLE)
        return false;
    sheet->stamp = stamp;
    load_or_note_fault(sheet);
    return true;
}
