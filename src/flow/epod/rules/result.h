/* What a driver reports of a job. */
#pragma once

#include "flow/epod/rules/request.h"

#include <jansson.h>

enum { MAX_PHOTOS = 30 };

/* A JOB_RESULT_REQUEST as the JSON that goes to `to`, with `conflict` false and `received` null. It fails
 * with ERROR_REFUSED. */
json_t *result_from_request(const DeviceRequest *request, Arena *arena, GError **error);

/* 64 hexadecimal digits, in lower case. */
bool is_sha256(const char *text);
