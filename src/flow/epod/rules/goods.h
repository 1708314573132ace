/* A job's goods as they were planned, beside what the driver counted. */
#pragma once

#include "flow/epod/rules/plan.h"

/* What is not known is empty. */
typedef struct {
    const char *code, *description, *planned;
    bool heads;  /* It is a container, and its products follow. */
    bool packed; /* It is such a product. */
    const char *counted, *reason;
    bool differs;
} GoodsLine;

typedef LIST_OF(GoodsLine) GoodsLines;

/* `items` are a result's, and `job` may be NULL. What the driver counted and the plan lacks comes last. */
GoodsLines goods_compare(const Plan *job, const json_t *items, Arena *arena);

typedef enum {
    GOODS_WHOLE,
    GOODS_SHORT,   /* Less of something than was planned. */
    GOODS_REFUSED, /* None of anything. */
} GoodsVerdict;

/* As the store and the API spell them. */
extern const char *const goods_verdict_names[];

GoodsVerdict goods_verdict(const GoodsLines *lines);
