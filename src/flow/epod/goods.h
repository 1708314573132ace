/* A job's goods as they were planned, beside what the driver counted. */
#pragma once

#include "flow/epod/plan.h"

/* What is not known is empty. */
typedef struct {
    const char *code, *description, *planned;
    bool heads; /* It is a container, and its products follow. */
    const char *counted, *reason;
    bool differs;
} GoodsLine;

typedef LIST_OF(GoodsLine) GoodsLines;

/* `items` are a result's, and `job` may be NULL. What the driver counted and the plan lacks comes last. */
GoodsLines goods_compare(const Plan *job, const json_t *items, Arena *arena);
