/* An airline's reply to an FHL: FMA if it took the message, FNA if it did not. */
#pragma once

#include "flow/air/imp.h"
#include "flow/air/key.h"

typedef struct {
    bool rejected;
    const char *reason; /* The ACK lines, joined by spaces. */
    HouseKey key;
    bool keyed;   /* If not, an error was reported. */
    ImpLine text; /* All of it. */
} Reply;

/* Reads the reply whose FMA or FNA line is at hand. */
Reply reply_read(ImpLines *lines, const char *file, Arena *arena, Problems *problems);
