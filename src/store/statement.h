/* A statement, from the SQL that its caller wrote to that which a driver runs. Only store/ includes this. */
#pragma once

#include "store/db.h"

typedef struct {
    char *name;
    size_t argument;     /* Which one it took last time, */
    const char *written; /* and how that was written. The same call gives the same pointer again. */
} Parameter;

typedef struct {
    char *text; /* With the driver's own placeholders. */
    Parameter *parameters;
    size_t n_parameters;
    void *handle; /* The driver's; NULL until it has prepared the statement. */
} Statement;

/* Appends the placeholder for parameter `number`, counted from 1. For a list, `sql` ends with "IN ". */
typedef void PlaceholderFn(GString *sql, size_t number, bool list);

Statement *statement_new(const char *sql, const Arguments *arguments, PlaceholderFn *placeholder);
void statement_free(Statement *statement);

/* Puts the arguments' values in `bound`, in the order of the parameters. */
bool statement_bind(Statement *statement, const Arguments *arguments, Value *bound, GError **error);
