/* Each kind of work that may block has threads and a queue of its own, so that no kind waits behind another.
 * A request in a queue is suspended, and holds no thread. */
#pragma once

typedef enum {
    LANE_USUAL,    /* For a route: LANE_PAGE if it has `read`, LANE_ACTION if only staff may call it, and
                      otherwise LANE_QUICK. */
    LANE_QUICK,    /* Health, drivers, partners' posts, and finding out who calls. */
    LANE_PAGE,     /* What the console reads, within `read_timeout`. */
    LANE_ACTION,   /* What an operator does. Its reads have that limit too. */
    LANE_EXPORT,   /* What takes as long as its data is big: sheets, reports and previews. */
    LANE_PASSWORD, /* Hashing, which takes 64 MB and a tenth of a second. */
    LANE_DOWNLOAD, /* The next piece of a body. */
    N_LANES,
} HttpLane;
