#include "connector/mail/compose.h"

#include "connector/mail/reply.h"

#include <inttypes.h>
#include <pthread.h>

static void *own(Arena *arena, void *object)
{
    return arena_own(arena, object, g_object_unref);
}

static GMimeStream *read_parcel(Parcel *parcel, Arena *arena, GError **error)
{
    GMimeStream *stream = own(arena, g_mime_stream_mem_new());
    Str bytes;
    for (int64_t offset = 0; offset < parcel->size; offset += (int64_t)bytes.n) {
        if (!parcel_read(parcel, offset, &bytes, error))
            return NULL;
        g_mime_stream_write(stream, bytes.p, bytes.n);
    }
    return stream;
}

static GMimePart *new_part(const char *type, const char *subtype, GMimeStream *content,
                           GMimeContentEncoding encoding, Arena *arena)
{
    GMimePart *part = own(arena, g_mime_part_new_with_type(type, subtype));
    g_mime_stream_reset(content);
    g_mime_part_set_content(
        part, own(arena, g_mime_data_wrapper_new_with_stream(content, GMIME_CONTENT_ENCODING_DEFAULT)));
    g_mime_part_set_content_encoding(part, encoding);
    return part;
}

static GMimeObject *as_text(GMimeStream *text, Arena *arena)
{
    GMimeObject *part =
        GMIME_OBJECT(new_part("text", "plain", text, GMIME_CONTENT_ENCODING_QUOTEDPRINTABLE, arena));
    g_mime_object_set_content_type_parameter(part, "charset", "utf-8");
    return part;
}

/* Only in base64 do a file's line ends survive. */
static GMimeObject *as_attachment(GMimeStream *file, const char *name, Arena *arena)
{
    GMimePart *part = new_part("application", "octet-stream", file, GMIME_CONTENT_ENCODING_BASE64, arena);
    g_mime_part_set_filename(part, name);
    const char *note = arena_printf(arena, "%s is attached.\n", name);
    GMimeMultipart *both = own(arena, g_mime_multipart_new_with_subtype("mixed"));
    g_mime_multipart_add(both,
                         as_text(own(arena, g_mime_stream_mem_new_with_buffer(note, strlen(note))), arena));
    g_mime_multipart_add(both, GMIME_OBJECT(part));
    return GMIME_OBJECT(both);
}

static void set_header(GMimeMessage *message, const char *name, const char *value)
{
    g_mime_object_set_header(GMIME_OBJECT(message), name, value, "utf-8");
}

static void add_address(InternetAddressList *list, const char *text, Arena *arena)
{
    internet_address_list_append(list, own(arena, internet_address_list_parse(NULL, text)));
}

static void set_subject(GMimeMessage *message, const char *pattern, const char *name, const char *id,
                        Arena *arena)
{
    GString *subject = g_string_assign(arena_string(arena), pattern);
    g_string_replace(subject, "{id}", id, 0);
    g_string_replace(subject, "{name}", name, 0);
    set_header(message, "Subject", header_text(subject->str, arena));
}

/* Returns the subject for it, or NULL if the mail that it answers had none. */
static const char *address_reply(GMimeMessage *message, const char *return_address, Strs *receivers,
                                 Arena *arena)
{
    Reply reply = reply_parse(return_address, arena);
    list_add(arena, receivers, str_of(reply.to));
    set_header(message, "To", reply.to);
    if (*reply.message_id) {
        const char *id = arena_printf(arena, "<%s>", reply.message_id);
        set_header(message, "In-Reply-To", id);
        set_header(message, "References", id);
    }
    bool has_prefix = g_ascii_strncasecmp(reply.subject, "Re:", 3) == 0;
    return *reply.subject ? arena_printf(arena, "%s%s", has_prefix ? "" : "Re: ", reply.subject) : NULL;
}

static GMimeMessage *new_message(const Parcel *parcel, const SmtpOptions *options, Strs *receivers,
                                 Arena *arena)
{
    GMimeMessage *message = own(arena, g_mime_message_new(TRUE));
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_mime_message_set_date(message, now);
    g_mime_message_set_message_id(
        message, arena_printf(arena, OWN_ID_START "%s%s", parcel->id, strchr(options->sender, '@')));
    add_address(g_mime_message_get_from(message), options->mail_from, arena);

    *receivers = options->receivers;
    for (size_t i = 0; i < options->mail_to.n; i++)
        add_address(g_mime_message_get_to(message), options->mail_to.items[i].p, arena);
    const char *name =
        receivers->n > 0 ? NULL : address_reply(message, parcel->return_address, receivers, arena);
    name = name ? name : parcel->subject ? parcel->subject : parcel->name;
    set_subject(message, options->subject, name, parcel->id, arena);

    /* Responders leave such mail unanswered: the first header is RFC 3834's, and the second Exchange's. */
    set_header(message, "Auto-Submitted", options->receivers.n > 0 ? "auto-generated" : "auto-replied");
    set_header(message, "X-Auto-Response-Suppress", "OOF, AutoReply");
    return message;
}

static Str as_smtp_data(GMimeMessage *message, Arena *arena)
{
    GMimeStream *data = own(arena, g_mime_stream_mem_new()),
                *filtered = own(arena, g_mime_stream_filter_new(data));
    g_mime_stream_filter_add(GMIME_STREAM_FILTER(filtered), own(arena, g_mime_filter_unix2dos_new(TRUE)));
    g_mime_stream_filter_add(GMIME_STREAM_FILTER(filtered), own(arena, g_mime_filter_smtp_data_new()));
    g_mime_object_write_to_stream(GMIME_OBJECT(message), NULL, filtered);
    g_mime_stream_flush(filtered);
    g_mime_stream_write_string(data, ".\r\n");
    const GByteArray *bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(data));
    return (Str){(const char *)bytes->data, bytes->len};
}

static bool compose(Parcel *parcel, const SmtpOptions *options, Arena *arena, OutgoingMail *mail,
                    GError **error)
{
    GMimeStream *content = read_parcel(parcel, arena, error);
    if (!content)
        return false;
    GMimeMessage *message = new_message(parcel, options, &mail->receivers, arena);
    g_mime_message_set_mime_part(
        message, parcel->subject ? as_text(content, arena)
                                 : as_attachment(content, header_text(parcel->name, arena), arena));
    mail->data = as_smtp_data(message, arena);
    return true;
}

bool mail_compose(Parcel *parcel, const SmtpOptions *options, Arena *arena, OutgoingMail *mail,
                  GError **error)
{
    if (parcel->size > options->max_size)
        return fail(error, ERROR_REFUSED,
                    "It has %" PRId64 " bytes, and max_size allows %" PRId64
                    " in a mail; raise that, or discard it",
                    parcel->size, options->max_size);
    if (options->receivers.n == 0 && !parcel->return_address)
        return fail(error, ERROR_REFUSED,
                    "It answers no mail, and so has no receiver; set `mail_to`, or discard it");

    /* GMime fills tables of its own as it goes, under locks that ThreadSanitizer cannot see. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool composed = compose(parcel, options, arena, mail, error);
    pthread_mutex_unlock(&lock);
    return composed;
}
