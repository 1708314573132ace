/* Writes FHL, the Cargo-IMP message that tells an airline about a house waybill. */
#pragma once

#include "flow/air/rules/master.h"

#define FHL_FIGURE_TOO_BIG "fhl-figure-too-big"

typedef enum { FHL_VERSION_4, FHL_VERSION_5, N_FHL_VERSIONS } FhlVersion;

/* Of a message from fhl_write. */
static inline FhlVersion fhl_version_of(Str fhl)
{
    return str_starts(fhl, STR("FHL/5")) ? FHL_VERSION_5 : FHL_VERSION_4;
}

/* Whether the master's totals fit the MBI line. If not, adds errors, and none of its houses can be written.
 */
bool fhl_check_master(const Master *master, Problems *problems);

/* For a house that has its MAN: false if it was read from an FHL, and keeps that one's route and totals. */
bool fhl_needs_master(const House *house);

/* The message for a house that has its MAN and its GDS. It is empty if errors were added. */
Str fhl_write(const House *house, const Master *master, FhlVersion version, Arena *arena, Problems *problems);
