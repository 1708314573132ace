/* What a device asks. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct DeviceElement DeviceElement;
struct DeviceElement {
    const char *name;
    Str text; /* Trimmed, and a C string too. */
    LIST_OF(DeviceElement *) children;
    DeviceElement *parent;
};

typedef enum {
    DEVICE_SIGN_ON,
    DEVICE_LIST,
    DEVICE_UPDATE,
    DEVICE_LOCK,
    DEVICE_RESULT,
    DEVICE_UNKNOWN
} DeviceRequestKind;

typedef struct {
    DeviceRequestKind kind;
    const char *id, *site, *user, *password; /* Empty if they are missing. */
    const DeviceElement *root;
} DeviceRequest;

/* Fails for what is not XML. Even then `id` is set if it was reached. */
bool device_request_read(Str bytes, Arena *arena, DeviceRequest *request, GError **error);

/* The root of the answer. */
const char *ask_answer_name(DeviceRequestKind kind);

/* The first child of that name. One that is missing is empty, and has no children. */
const DeviceElement *element_child(const DeviceElement *element, const char *name);

/* The attempt that a lock or a result names; 0 if it names none. */
int64_t request_attempt(const DeviceRequest *request);

static inline const char *element_text(const DeviceElement *element, const char *name)
{
    return element_child(element, name)->text.p;
}
