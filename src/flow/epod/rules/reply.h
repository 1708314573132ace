/* What a device is told. */
#pragma once

#include "flow/epod/rules/request.h"
#include "flow/epod/rules/workset.h"

typedef enum { NAK_AUTH, NAK_NOT_FOUND, NAK_BAD_REQUEST, NAK_RETRY } Nak;

/* A whole answer. `content` may be empty. */
Str reply_ack(const DeviceRequest *request, Str content, Arena *arena);
Str reply_nak(const DeviceRequest *request, Nak code, const char *text, Arena *arena);

/* The rest add to an ACK's content. */

void reply_element(GString *out, const char *name, const char *text);

/* What a device that says it has `last_update` is known to have: 0 if that is unreadable or ahead. */
int64_t device_cursor(const char *last_update, const Load *load);

/* A record is in full if it, or a job or container above it, is later than `cursor`, and otherwise a stub. */
void reply_job(GString *out, const Job *job, int64_t cursor, Arena *arena);
void reply_load(GString *out, const Load *load, const Jobs *jobs, int64_t cursor, Arena *arena);

/* A load's own values, for the list; or only its key, which tells a device to forget it. */
void reply_heading(GString *out, const Plan *load, bool only_key);
