/* A reconciliation as the four tables that people get. Each may be written on a thread of its own. */
#pragma once

#include "flow/ocean/rules/reconcile.h"
#include "format/table/table.h"

#define LINE_COLUMNS                                                                                         \
    "ott_id,auto,operator,vessel,origin_call,origin_site,destination_site,equipment_type,suggested,"         \
    "approved,"                                                                                              \
    "loaded,discharged"
#define LEG_COLUMNS "container,load_time,origin_call,origin_rule,destination_call,destination_rule,ott_id"
#define EXCEPTION_COLUMNS "file,line,container,code,message"

void tables_write_otts(const Reconciliation *self, Table *table);
void tables_write_legs(const Reconciliation *self, Table *table);
void tables_write_baseline(const Reconciliation *self, Table *table);

/* `unreadable` has the rows that gave no fact. */
void tables_write_exceptions(const Reconciliation *self, const Problems *unreadable, Table *table);

/* Their parts. */

typedef struct {
    Str cells[N_LINE_FIELDS];
    char figures[4][NUMBER_ROOM];
} LineCells;

void line_cells(const Line *line, LineCells *out);

/* Those that are not cancelled, by type. */
typedef LIST_OF(const Line *) Lines;
Lines ott_standing_lines(const Ott *ott, Arena *arena);

extern const char *const rule_names[], *const fault_codes[];

/* The cause, and what to do. */
const char *fault_message(const Move *move, Arena *arena);

static inline Str call_id(const PortCall *call)
{
    return call ? call->id->text : STR("");
}

/* 2026-03-03, for a move that has a date and no time; or else empty. */
Str move_date(const Move *move, char buffer[static DATE_TEXT_ROOM]);

/* 2026-03-03T08:00:00Z */
Str time_text(int64_t seconds, char buffer[static DATE_TEXT_ROOM]);
