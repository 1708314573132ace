#include "base/progress.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };

Progress progress_start(const char *label, int64_t total)
{
    int64_t first_draw = isatty(STDERR_FILENO) ? clock_steady() + 500 * MILLISECOND : INT64_MAX;
    return (Progress){.label = label, .total = total, .next_draw = first_draw};
}

void progress_show(Progress *progress, int64_t done)
{
    int64_t now = clock_steady();
    if (now < progress->next_draw)
        return;
    progress->next_draw = now + 100 * MILLISECOND;
    progress->drawn = true;

    if (progress->total <= 0) {
        fprintf(stderr, "\r%.40s %" PRId64 "\033[K", progress->label, done);
        return;
    }
    int percent = (int)(100 * MIN(done, progress->total) / progress->total);
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', (size_t)(percent * BAR_WIDTH / 100));
    fprintf(stderr, "\r%.40s [%-*s] %3d%%\033[K", progress->label, BAR_WIDTH, bar, percent);
}

void progress_end(Progress *progress)
{
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    progress->drawn = false;
}
