/* GMime's parser, with the limits that it lacks. Anyone can send a mail, and none may stop the hub. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

#include <gmime/gmime.h>

/* The mail, which has a top part, lasts as long as `arena`; so must `raw`. Fails with ERROR_REFUSED. */
GMimeMessage *mail_parse(GByteArray *raw, Arena *arena, GError **error);
