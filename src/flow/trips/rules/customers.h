/* Who owns an order, and at which depot. */
#pragma once

#include "format/records/reading.h"

typedef struct {
    const char *id, *location; /* In upper case. */
    const char *owner;         /* `unison_if_value`; may be empty. */
} Customer;

/* Each Customer by its id. */
typedef GHashTable Customers;

/* The sheet that `customers` names, as it was last read. */
typedef struct {
    const char *path;
    Reading reading;

    Customers *customers; /* NULL until it has once been sound. */
    int64_t digest;
    const char *fault; /* Why the file as it is now cannot be used; or NULL. */

    Arena *arena;
    int64_t stamp, next_stamp, next_since;
} CustomerSheet;

/* It ends with the arena. A file that cannot be used only sets `fault`: people edit it daily, and a slip must
 * not stop a hub that has the earlier customers, nor the commands that look after it. */
CustomerSheet *customer_sheet_open(const char *path, const Reading *reading, Arena *arena);

/* Fails with its `fault`. */
bool customer_sheet_check(const CustomerSheet *sheet, GError **error);

/* Reads the file again if it has changed and has settled since. Returns whether it did. */
bool customer_sheet_renew(CustomerSheet *sheet);
