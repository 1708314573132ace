#include "flow/air/rules/figures.h"

#include "flow/air/rules/key.h"
#include "flow/air/rules/weight.h"
#include "format/imp/imp.h"

/* MBI/020-12345675FRAJFK/T3K42.5 */
Figures figures_of_master(Str mbi_line)
{
    imp_element(&mbi_line);
    Str route = str_skip(imp_element(&mbi_line), MASTER_LENGTH);
    Str totals = str_skip(imp_element(&mbi_line), 1);
    size_t digits = 0;
    while (digits < totals.n && g_ascii_isdigit(totals.p[digits]))
        digits++;
    return (Figures){.route = route, .pieces = str_head(totals, digits), .weight = str_skip(totals, digits)};
}

/* HBS/H1/FRAJFK/3/K42.5//PUMPS */
Figures figures_of_house(Str hbs_line)
{
    imp_element(&hbs_line);
    imp_element(&hbs_line);
    Figures figures = {.route = imp_element(&hbs_line)};
    figures.pieces = imp_element(&hbs_line);
    figures.weight = imp_element(&hbs_line);
    return figures;
}

bool figures_are_sound(const Figures *figures)
{
    for (size_t i = 0; i < figures->route.n; i++)
        if (!g_ascii_isalpha(figures->route.p[i]))
            return false;
    Str unit = str_head(figures->weight, 1);
    return figures->route.n == ROUTE_LENGTH && imp_is_amount(figures->pieces, 0) &&
           (str_is_word(unit, "K") || str_is_word(unit, "L")) &&
           imp_is_amount(str_skip(figures->weight, 1), 1);
}

static bool same_weight(Str a, Str b)
{
    return str_equal_words(str_head(a, 1), str_head(b, 1)) && figure_equal(str_skip(a, 1), str_skip(b, 1));
}

bool figures_agree(const Figures *quoted, const Figures *sent)
{
    return (quoted->route.n == 0 || str_equal_words(quoted->route, sent->route)) &&
           (quoted->pieces.n == 0 || figure_equal(quoted->pieces, sent->pieces)) &&
           (quoted->weight.n == 0 || same_weight(quoted->weight, sent->weight));
}

FhlParts fhl_parts(Str fhl)
{
    Str rest = fhl;
    str_cut(&rest, '\n');
    FhlParts parts = {.master = figures_of_master(str_cut(&rest, '\n'))};
    parts.own = rest;
    parts.house = figures_of_house(str_cut(&rest, '\n'));
    parts.heading = str_head(fhl, fhl.n - rest.n);
    return parts;
}
