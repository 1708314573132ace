/* What a device asks. */
#pragma once

#include "base/arena.h"
#include "base/error.h"

typedef struct Element Element;
struct Element {
    const char *name;
    Str text; /* Trimmed, and a C string too. */
    LIST_OF(Element *) children;
    Element *parent;
};

typedef enum { ASK_SIGN_ON, ASK_LIST, ASK_UPDATE, ASK_LOCK, ASK_RESULT, ASK_UNKNOWN } Ask;

typedef struct {
    Ask ask;
    const char *id, *site, *user, *password; /* Empty if they are missing. */
    const Element *root;
} DeviceRequest;

/* Fails for what is not XML. Even then `id` is set if it was reached. */
bool device_request_read(Str bytes, Arena *arena, DeviceRequest *request, GError **error);

/* The root of the answer. */
const char *ask_answer_name(Ask ask);

/* The first child of that name. One that is missing is empty, and has no children. */
const Element *element_child(const Element *element, const char *name);

/* The attempt that a lock or a result names; 0 if it names none. */
int64_t request_attempt(const DeviceRequest *request);

static inline const char *element_text(const Element *element, const char *name)
{
    return element_child(element, name)->text.p;
}
