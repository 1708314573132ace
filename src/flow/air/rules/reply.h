/* An airline's reply: FMA if it took a message, FNA if it did not. */
#pragma once

#include "flow/air/rules/figures.h"
#include "flow/air/rules/key.h"
#include "format/imp/imp.h"

typedef struct {
    bool rejected;
    const char *reason; /* The ACK lines, joined by spaces. */
    bool answers_fwb;   /* The master's own waybill message, which others send. */
    Str master;         /* Empty if it quotes none. Unless it answers an FWB, an error was then reported. */
    bool keyed;         /* Whether it names a house too. */
    HouseKey key;
    Figures of_master, of_house; /* As far as it quotes them. */
    ImpLine text;                /* All of it. */
} Reply;

/* Reads the reply whose FMA or FNA line is at hand. */
Reply reply_read(ImpLines *lines, const char *file, Arena *arena, Problems *problems);

/* Its house's key, or else its master's number. */
static inline Str reply_subject(const Reply *reply)
{
    return reply->keyed ? str_of(reply->key.text) : reply->master;
}
