#include "flow/epod/rules/result.h"

#include "flow/epod/rules/plan_json.h"
#include "format/records/field/field.h"

#include <math.h>

enum { MAX_ID = 130, MAX_DIGITS = 15 };

bool is_sha256(const char *text)
{
    return strlen(text) == 64 && strspn(text, "0123456789abcdef") == 64;
}

/* Each of these keeps the first fault, and goes on. */

static void refuse(GError **fault, const char *name, const char *must)
{
    if (!*fault)
        fail(fault, ERROR_REFUSED, "%s must be %s.", name, must);
}

static const char *read_id(const DeviceElement *root, const char *name, GError **fault)
{
    const char *id = element_text(root, name);
    if (!*id || g_utf8_strlen(id, -1) > MAX_ID)
        refuse(fault, name, "an id of 1 to 130 characters");
    return id;
}

static json_t *read_number(const DeviceElement *item, const char *name, Arena *arena, GError **fault)
{
    Str text = element_child(item, name)->text;
    if (text.n == 0)
        return json_null();
    if (text.n > MAX_DIGITS || !field_is_number(text))
        refuse(fault, name, "a number that is not negative");
    return json_from_number(plan_value(&(PlanField){.form = VALUE_NUMBER}, *fault ? STR("0") : text, arena));
}

static json_t *read_items(const DeviceElement *items, Arena *arena, GError **fault)
{
    json_t *list = json_array();
    for (size_t i = 0; i < items->children.n; i++) {
        const DeviceElement *item = items->children.items[i];
        json_array_append_new(list,
                              json_pack("{ss so so ss}", "container", element_text(item, "CONTAINER_ID"),
                                        "line", read_number(item, "LINE", arena, fault), "quantity",
                                        read_number(item, "QUANTITY", arena, fault), "reason",
                                        element_text(item, "REASON")));
    }
    return list;
}

static json_t *read_photos(const DeviceElement *photos, GError **fault)
{
    json_t *list = json_array();
    if (photos->children.n > MAX_PHOTOS)
        refuse(fault, "PHOTOS", "a list of 30 at most");
    for (size_t i = 0; i < MIN(photos->children.n, MAX_PHOTOS); i++) {
        g_autofree char *digest = g_ascii_strdown(photos->children.items[i]->text.p, -1);
        if (!is_sha256(digest))
            refuse(fault, "PHOTO", "a SHA-256 in hexadecimal");
        json_array_append_new(list, json_string(digest));
    }
    return list;
}

static json_t *read_degrees(const DeviceElement *position, const char *name, double most, GError **fault)
{
    const char *text = element_text(position, name);
    char *end;
    double degrees = g_ascii_strtod(text, &end);
    if (!*text || *end || !(fabs(degrees) <= most))
        refuse(fault, name, "in decimal degrees");
    return json_real(*fault ? 0 : degrees);
}

static json_t *read_position(const DeviceElement *position, GError **fault)
{
    if (!*element_text(position, "LATITUDE") && !*element_text(position, "LONGITUDE"))
        return json_null();
    return json_pack("{so so}", "latitude", read_degrees(position, "LATITUDE", 90, fault), "longitude",
                     read_degrees(position, "LONGITUDE", 180, fault));
}

static const char *read_outcome(const DeviceElement *root, GError **fault)
{
    const char *outcome = element_text(root, "OUTCOME");
    if (!g_strv_contains(CHOICES("C", "X", "U"), outcome))
        refuse(fault, "OUTCOME", "C, X or U");
    return outcome;
}

/* The app of release 0.1.0 runs until its driver takes the new one. It reports unfinished work as C or X,
 * with words of its own before the driver's note, and that would go to the customer as a proof. */
static void undo_invented_outcome(const char **outcome, const char **reason)
{
    static const char words[] = " the job before the driver had finished";
    const char *found = g_str_has_prefix(*reason, "The office ") ? strstr(*reason, words) : NULL;
    if (!found)
        return;
    const char *note = found + strlen(words);
    *outcome = "U";
    *reason = note + strspn(note, ". ");
}

json_t *result_from_request(const DeviceRequest *request, Arena *arena, GError **error)
{
    const DeviceElement *root = request->root;
    GError *fault = NULL;
    const char *outcome = read_outcome(root, &fault), *reason = element_text(root, "REASON");
    undo_invented_outcome(&outcome, &reason);
    const char *signature = element_text(root, "SIGNATURE");
    if (signature[strspn(signature, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/= \r\n")])
        refuse(&fault, "SIGNATURE", "a PNG in base64");
    json_auto_t *result =
        json_pack("{ss ss ss ss ss ss sb ss ss sn so ss ss so so}", "id", read_id(root, "RESULT_ID", &fault),
                  "load", read_id(root, "LOAD_ID", &fault), "job", read_id(root, "JOB_ID", &fault), "driver",
                  request->user, "outcome", outcome, "reason", reason, "conflict", false, "plan_stamp",
                  element_text(root, "PLAN_STAMP"), "device_time", element_text(root, "DEVICE_TIME"),
                  "received", "items", read_items(element_child(root, "ITEMS"), arena, &fault), "signed_by",
                  element_text(root, "SIGNED_BY"), "signature", signature, "photos",
                  read_photos(element_child(root, "PHOTOS"), &fault), "position",
                  read_position(element_child(root, "POSITION"), &fault));
    return !fault || fail_with(error, fault) ? json_incref(result) : NULL;
}
