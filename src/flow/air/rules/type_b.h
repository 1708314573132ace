/* The Type B header: the two lines by which the airlines' teletype networks carry a message.
 *
 *     QD FRAFMLH           the priority, and whom it is for
 *     .HAMNLXH 120930      whom it is from, and the day, hour and minute in UTC */
#pragma once

#include "base/yaml.h"

typedef struct {
    Str start; /* All that stands before the time. Empty where FHLs get no header. */
} TypeB;

/* Reads the setting `type_b`. With NULL or `none` there is no header. */
bool type_b_read(TypeB *type_b, const Node *node, Arena *arena, GError **error);

/* Empty if there is to be none. */
Str type_b_header(const TypeB *type_b, int64_t time, Arena *arena);

/* Whether type_b_header gives this header, at some time or other. */
bool type_b_gives(const TypeB *type_b, Str header);

/* The message as it leaves. */
Str type_b_wrap(Str header, Str message, Arena *arena);
