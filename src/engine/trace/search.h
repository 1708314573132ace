/* Finding all that touched a reference, from arrival to delivery. */
#pragma once

#include "config/config.h"
#include "store/page.h"

typedef struct {
    const char *reference;
    bool partial; /* Look for references that contain it, even if one equals it. */
    Strs flows;   /* Empty for all. */
    Page page;
} Search;

/* No index finds the middle of a reference, so a page looks through a stretch of them, newest first, and its
 * `next` leads further back. docs/openapi.yaml has the form, as a Finding. */
json_t *search_page(Tx *tx, const Config *config, const Search *search);

/* Looks back, page after page, until it has a page's worth or has seen all. */
json_t *search_all(Tx *tx, const Config *config, const Search *search);
