/* What a driver's device sends. Whatever it was, the answer is XML that echoes its id. */
#include "fuzz.h"

#include "flow/epod/rules/reply.h"
#include "flow/epod/rules/result.h"

const void *fuzz_prepare(G_GNUC_UNUSED Arena *lasting)
{
    return NULL;
}

void fuzz_try(G_GNUC_UNUSED const void *prepared, Str bytes, Arena *arena)
{
    g_autoptr(GError) error = NULL;
    DeviceRequest request, answer;
    if (device_request_read(bytes, arena, &request, &error) && request.kind == DEVICE_RESULT) {
        json_auto_t *result = result_from_request(&request, arena, &error);
        require(!result != !error);
    }
    Str reply = error ? reply_nak(&request, NAK_BAD_REQUEST, error->message, arena)
                      : reply_ack(&request, STR(""), arena);
    require(device_request_read(reply, arena, &answer, NULL));
    require_same(str_of(answer.id), str_of(request.id));
}
