/* One message from a device, and its answer. */
#pragma once

#include "flow/epod/hub/hub.h"
#include "flow/epod/rules/reply.h"
#include "http/signin.h"

typedef struct {
    Request *http; /* Its `flow` is that of the site. */
    DeviceRequest request;
    Account account;
    Str answer; /* Empty until there is one. */
} DeviceCall;

void call_ack(DeviceCall *call, Str content);
void call_nak(DeviceCall *call, Nak code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Answers RETRY, whatever was concluded before. */
void call_fail(DeviceCall *call, const GError *error);

/* Each answers for a driver who is known. These two read, */
void answer_list(Tx *tx, DeviceCall *call);
void answer_update(Tx *tx, DeviceCall *call);

/* and these block. */
void answer_sign_on(DeviceCall *call);
void answer_lock(DeviceCall *call);
void answer_result(DeviceCall *call);
