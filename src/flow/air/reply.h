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

/* Reads the next reply of a file whose kind is IMP_REPLY. Returns false at the end. */
bool reply_next(ImpLines *lines, const char *file, Reply *reply, Arena *arena, Problems *problems);
