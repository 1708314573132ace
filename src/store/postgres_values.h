/* Values and table definitions as PostgreSQL wants them. Part of its driver. */
#pragma once

#include "store/value.h"

#include <libpq-fe.h>

/* Parameters in the binary format, laid out for libpq. */
typedef struct {
    Oid *types;
    const char **values;
    int *lengths, *formats;
} Parameters;

Parameters postgres_parameters(const Value *values, size_t n, Arena *arena);

/* The cells of a binary result, row by row; NULL if a column has a type that the dialect lacks. */
const Value *postgres_cells(const PGresult *result, Arena *arena);

/* A script's statements, with the column types of store/db.h turned into PostgreSQL's. */
GStrv postgres_statements(const char *script);
