/* A progress bar on standard error. It shows only on a terminal, and only once work has proved long. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *label;
    int64_t total; /* 0 when unknown. */
    int64_t next_draw;
    bool drawn;
} Progress;

Progress progress_start(const char *label, int64_t total);

/* Reads the clock, so call it every few thousand records rather than for each. */
void progress_show(Progress *progress, int64_t done);

void progress_end(Progress *progress);
