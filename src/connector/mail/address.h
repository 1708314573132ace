/* Addresses, and other text that is to stand in a header or a command. */
#pragma once

#include "base/arena.h"

#include <gmime/gmime.h>

/* Whether it is name@domain, with nothing in it that could end a command or a header's field. */
bool address_is_plain(const char *address);

/* These two give a plain address, or NULL: that of the list's first mailbox, and the only one in `text`. */
const char *address_first(InternetAddressList *list, Arena *arena);
const char *address_parse(const char *text, Arena *arena);

/* Any text as one line of UTF-8, cut to a length that every server takes. */
const char *header_text(const char *text, Arena *arena);
