/* Named values that travel beside a body, such as a broker message's properties. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name, *value;
} Header;

typedef LIST_OF(Header) Headers;

/* The value of the first with that name, or NULL. Case counts. */
const char *headers_get(const Headers *headers, const char *name);

/* For keeping them as bytes. What is unpacked points into those. */
Str headers_pack(const Headers *headers, Arena *arena);
Headers headers_unpack(Str packed, Arena *arena);
