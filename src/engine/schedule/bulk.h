/* Acting on any number of items at a person's word. A store has one writer at a time, so the work goes in
 * short transactions, and between them all others have their turn. */
#pragma once

#include "engine/hub.h"

/* The most items in one transaction. */
enum { BULK_ITEMS = 200 };

/* Its functions run as a WriteFn does, and get `arg`. */
typedef struct {
    const Ints *ids;                                /* The items. With NULL, */
    Ints (*first)(Tx *tx, void *arg, int64_t most); /* this gives the first of those that are left. */

    WriteFn *begin;                             /* Optional: opens the first transaction. */
    bool (*act)(Tx *tx, void *arg, int64_t id); /* Returns false if the item no longer needed it. */

    /* Optional. `end` closes each transaction, with the items that it acted on. That may yet be undone and
     * run again; `committed` says that it was not. */
    void (*end)(Tx *tx, void *arg, const Ints *acted);
    void (*committed)(void *arg);

    void *arg;
} Bulk;

/* Counts the items that it acted on. After a failure, what earlier transactions did stays done. */
bool bulk_write(Hub *hub, const Bulk *bulk, int64_t *count, GError **error);

/* Between the transactions of a long task: lets the writers of other processes in. */
void bulk_give_way(void);
