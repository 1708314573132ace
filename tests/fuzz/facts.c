#include "facts.h"

#include "flow/ocean/rules/sheet_reader.h"

static void read_facts(const Sheet *sheet, Problems *problems)
{
    g_autoptr(SheetReader) reader = sheet_reader_new(sheet, "f");
    Str values[MAX_FACT_FIELDS];
    for (const Record *record; (record = sheet_reader_next(reader, problems));)
        require(sheet_fact(sheet, record, values, "f", problems) || problems->errors > 0);
}

void check_facts(const OceanRules *rules, Str bytes, Arena *arena)
{
    Problems problems = {.arena = arena};
    Intake intake = intake_open(rules, &(Message){.file = "f", .body = bytes}, NULL, &problems);
    for (size_t i = 0; i < intake.sheets.n; i++)
        read_facts(&intake.sheets.items[i], &problems);
    for (size_t i = 0; i < intake.flawed.n; i++)
        require(problems_shown(&intake.flawed.items[i].problems, arena).n > 0);
    problems_shown(&problems, arena);
}
