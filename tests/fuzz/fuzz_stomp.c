/* STOMP frames: they read alike however they are cut, and read back once written. */
#include "fuzz.h"

#include "connector/stomp/frame.h"

enum { MAX_BODY = 200 };

/* Each frame, written again. What stopped the reading goes in *error. */
static Str rewrite(Str input, size_t step, Arena *arena, GError **error)
{
    g_autoptr(FrameReader) reader = frame_reader_new(MAX_BODY);
    GString *out = arena_string(arena);
    for (; input.n > 0 && !*error; input = str_skip(input, step)) {
        Str bytes = str_head(input, step);
        for (Frame *frame; bytes.n > 0 && frame_read(reader, &bytes, arena, &frame, error);) {
            if (!frame)
                continue;
            require((int64_t)frame->body.n == (frame->size > MAX_BODY ? 0 : frame->size));
            Headers kept = {0};
            for (size_t i = 0; i < frame->headers.n; i++)
                if (g_ascii_strcasecmp(frame->headers.items[i].name, "content-length") != 0)
                    list_add(arena, &kept, frame->headers.items[i]);
            frame_write(out, &(Frame){"SEND", kept, frame->body});
        }
    }
    return str_of_string(out);
}

const void *fuzz_prepare(G_GNUC_UNUSED Arena *lasting)
{
    return NULL;
}

void fuzz_try(G_GNUC_UNUSED const void *prepared, Str bytes, Arena *arena)
{
    g_autoptr(GError) whole_error = NULL;
    Str whole = rewrite(bytes, bytes.n, arena, &whole_error);
    for (size_t step = 1; step <= 7; step += 6) {
        g_autoptr(GError) error = NULL;
        require_same(rewrite(bytes, step, arena, &error), whole);
        require(!error == !whole_error);
    }
    g_autoptr(GError) error = NULL;
    require_same(rewrite(whole, whole.n, arena, &error), whole);
    require(!error);
}
