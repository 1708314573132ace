/* The route, pieces and weight in an FHL's MBI and HBS lines. A reply quotes them, and so tells which of a
 * house's FHLs it answers. */
#pragma once

#include "base/str.h"

enum { AIRPORT_LENGTH = 3, ROUTE_LENGTH = 2 * AIRPORT_LENGTH };

/* As they are written: FRAJFK, 3 and K42.5. What a line leaves out is empty. */
typedef struct {
    Str route, pieces, weight;
} Figures;

Figures figures_of_master(Str mbi_line);
Figures figures_of_house(Str hbs_line);

/* Whether all three are there, and in the form that an FHL gives them. */
bool figures_are_sound(const Figures *figures);

/* Whether each one that is quoted is the one that was sent. K42.50 is K42.5. */
bool figures_agree(const Figures *quoted, const Figures *sent);

/* An FHL that we wrote, cut into what it says of the master and of the house. */
typedef struct {
    Figures master, house;
    Str heading; /* Up to the end of the HBS line. */
    Str own;     /* From the HBS line on, which no other house bears on. */
} FhlParts;

FhlParts fhl_parts(Str fhl);
