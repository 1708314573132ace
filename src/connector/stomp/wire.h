/* Bytes to and from a broker, with or without TLS. Every failure is ERROR_AWAY. */
#pragma once

#include "connector/stomp/options.h"

typedef struct Wire Wire;

Wire *wire_open(const StompAddress *address, const Access *access, const ConnectorSetup *setup,
                GError **error);
void wire_close(Wire *wire);

int wire_descriptor(const Wire *wire);

bool wire_write(Wire *wire, Str bytes, GError **error);

/* Waits for bytes until the steady clock reads `until`, and may give none. They last until the next read. */
bool wire_read(Wire *wire, int64_t until, Str *bytes, GError **error);

/* Says that the broker has made no progress for the timeout, and returns false. */
bool wire_fail_silent(GError **error);
