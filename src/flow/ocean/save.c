#include "flow/ocean/save.h"

#include "base/file.h"
#include "base/parallel.h"
#include "flow/ocean/rules/tables.h"

#include <errno.h>

/* The largest come first, so that the others fill in beside them. */
typedef enum { BASELINE, LEGS, OTTS, EXCEPTIONS, N_TABLES } TableName;

static const char *const table_names[] = {"baseline", "legs", "otts", "exceptions"};

typedef struct {
    Table table;
    Fd fd;
    int fault; /* An errno. */
    GError *error;
} Out;

typedef struct {
    const char *folder;
    const Reconciliation *result;
    const Problems *problems;
    Out outs[N_TABLES];
} Writing;

static void spill(Table *table)
{
    Out *out = (Out *)table;
    if (!out->fault && !file_write_all(out->fd, str_of_string(table->text)))
        out->fault = errno;
    g_string_truncate(table->text, 0);
}

static void fill_table(void *user, size_t name, size_t worker G_GNUC_UNUSED)
{
    Writing *self = user;
    Table *table = &self->outs[name].table;
    if (name == EXCEPTIONS)
        tables_write_exceptions(self->result, self->problems, table);
    else
        (name == BASELINE ? tables_write_baseline
         : name == LEGS   ? tables_write_legs
                          : tables_write_otts)(self->result, table);
}

static void write_csv(void *user, size_t name, size_t worker)
{
    Writing *self = user;
    Out *out = &self->outs[name];
    g_autofree char *temporary = NULL, *path = g_strdup_printf("%s/%s.csv", self->folder, table_names[name]);
    if ((out->fd = file_begin(path, &temporary, &out->error)) < 0)
        return;
    out->table.form = self->result->world->all_plain ? TABLE_PLAIN_CSV : TABLE_CSV;
    out->table.spill = spill;
    fill_table(self, name, worker);
    spill(&out->table);
    errno = out->fault;
    file_finish(out->fd, temporary, path, !out->fault, &out->error);
}

static bool write_workbook(const Writing *self, Arena *arena, GError **error)
{
    const uint64_t figures = UINT64_C(15) << LINE_SUGGESTED;
    const struct {
        TableName name;
        uint64_t numbers;
    } order[] = {{OTTS, figures}, {LEGS}, {BASELINE, 1 << DELTA_UNITS}, {EXCEPTIONS, 1 << 1}};
    Worksheet sheets[N_TABLES];
    for (size_t i = 0; i < N_TABLES; i++)
        sheets[i] = (Worksheet){table_names[order[i].name],
                                str_of_string(self->outs[order[i].name].table.text), order[i].numbers};
    return workbook_write(arena_printf(arena, "%s/ocean.xlsx", self->folder), sheets, N_TABLES, error);
}

bool tables_save(const Reconciliation *result, const Problems *unreadable, const char *folder, bool xlsx,
                 GError **error)
{
    g_autoptr(Arena) arena = arena_new();
    Writing *self = &(Writing){folder, result, unreadable};
    for (TableName name = 0; name < N_TABLES; name++)
        self->outs[name].table = (Table){TABLE_TABS, arena_string(arena)};
    parallel_for(N_TABLES, xlsx ? fill_table : write_csv, self);
    bool written = true;
    for (TableName name = 0; name < N_TABLES; name++) {
        g_autoptr(GError) its = self->outs[name].error;
        written = written && (!its || fail_with(error, g_steal_pointer(&its)));
    }
    return written && (!xlsx || write_workbook(self, arena, error));
}
