/* A mail: it is unpacked or refused, a relay gets no more than a flow that reads, and nothing that its sender
 * wrote can break the headers of a reply. */
#include "fuzz.h"

#include "connector/mail/reply.h"
#include "connector/mail/unpack.h"

const void *fuzz_prepare(G_GNUC_UNUSED Arena *lasting)
{
    static const ImapOptions options = {.pattern = "*"};
    g_mime_init();
    return &options;
}

static void check_reply(const char *return_address, Arena *arena)
{
    Reply reply = reply_parse(return_address, arena);
    require(*reply.to && !strpbrk(reply.to, "\r\n<>"));
    require(!strpbrk(reply.message_id, "\r\n<>"));
    require(!strpbrk(reply.subject, "\r\n") && g_utf8_validate(reply.subject, -1, NULL));
}

/* Returns how many arrivals it gives. */
static size_t unpack(GByteArray *raw, const ImapOptions *options, bool reads_data, Arena *arena)
{
    g_autoptr(GError) error = NULL;
    MailContents contents = {0};
    const char *why_empty = NULL;
    if (!mail_unpack(raw, options, reads_data, arena, &contents, &why_empty, &error)) {
        require(error_is(error, ERROR_REFUSED));
        return 0;
    }
    require(contents.enclosures.n > 0 ? contents.identity : why_empty);
    for (size_t i = 0; i < contents.enclosures.n; i++) {
        const Enclosure *one = &contents.enclosures.items[i];
        require(!one->is_text || g_utf8_validate_len(one->bytes.p, one->bytes.n, NULL));
    }
    if (contents.return_address)
        check_reply(contents.return_address, arena);
    return contents.enclosures.n;
}

void fuzz_try(const void *prepared, Str bytes, Arena *arena)
{
    GByteArray *raw = arena_own(arena, g_byte_array_new(), (GDestroyNotify)g_byte_array_unref);
    g_byte_array_append(raw, (const guint8 *)bytes.p, (guint)bytes.n);
    size_t n_read = unpack(raw, prepared, true, arena), n_relayed = unpack(raw, prepared, false, arena);
    require(n_read == 0 || n_read >= n_relayed);
}
