#include "connector/mail/unpack.h"

#include "connector/mail/parse.h"
#include "connector/mail/reply.h"
#include "format/archive/foreign.h"

#include <fnmatch.h>

enum { MAX_ATTACHMENTS = 500, MAX_NESTING = 64 };

/* Some programs cut a mail's text into several parts, around each image. */
typedef LIST_OF(GMimePart *) Text;

/* An attachment, or else the text of a mail. */
typedef struct {
    GMimePart *part;
    Str bytes; /* The attachment's. */
    Text text;
    bool is_cover; /* The text's mail has attachments. */
} Found;

typedef struct {
    Arena *arena;
    bool reads_data;
    LIST_OF(Found) found;
    Text text; /* The best so far, of the mail that is being walked. */
    bool has_attachments, too_deep;
} Parts;

static bool is_type(void *object, const char *type, const char *subtype)
{
    return object && g_mime_content_type_is_type(g_mime_object_get_content_type(object), type, subtype);
}

/* Such as the logo under a signature. */
static bool is_inline_image(GMimePart *part, GMimeObject *parent)
{
    bool placed =
        g_mime_object_get_content_disposition(GMIME_OBJECT(part)) || g_mime_part_get_content_id(part);
    return is_type(part, "image", "*") &&
           (is_type(parent, "multipart", "related") || (placed && !g_mime_part_is_attachment(part)));
}

/* Plain text is best. Of alternatives of one type, the first will do. */
static void add_text(Parts *parts, GMimePart *part, GMimeObject *parent)
{
    Text *text = &parts->text;
    if (text->n > 0 && is_type(part, "text", "plain") && !is_type(text->items[0], "text", "plain"))
        text->n = 0;
    if (text->n == 0 || (!is_type(parent, "multipart", "alternative") &&
                         is_type(part, "text", "plain") == is_type(text->items[0], "text", "plain")))
        list_add(parts->arena, text, part);
}

static Str decode(GMimePart *part, Arena *arena)
{
    GMimeStream *stream = arena_own(arena, g_mime_stream_mem_new(), g_object_unref);
    if (g_mime_part_get_content(part))
        g_mime_data_wrapper_write_to_stream(g_mime_part_get_content(part), stream);
    const GByteArray *bytes = g_mime_stream_mem_get_byte_array(GMIME_STREAM_MEM(stream));
    return bytes->len > 0 ? (Str){(const char *)bytes->data, bytes->len} : STR("");
}

static void add_leaf(Parts *parts, GMimePart *part, GMimeObject *parent)
{
    bool is_text = (is_type(part, "text", "plain") || is_type(part, "text", "html") ||
                    is_type(parent, "multipart", "alternative")) &&
                   !g_mime_part_is_attachment(part) && !g_mime_part_get_filename(part);
    if (is_text)
        add_text(parts, part, parent);
    if (is_text || is_inline_image(part, parent))
        return;
    list_add(parts->arena, &parts->found, (Found){.part = part, .bytes = decode(part, parts->arena)});
    parts->has_attachments = true;
}

static void add_parts(Parts *parts, GMimeObject *object, GMimeObject *parent, int depth);

/* Beside these a mail's text may be the data, as it may beside the formats that no flow reads. */
static bool is_trimming(const Found *attachment)
{
    GMimePart *part = attachment->part;
    return str_trim(attachment->bytes).n == 0 || is_type(part, "image", "*") ||
           is_type(part, "text", "vcard") || is_type(part, "text", "x-vcard") ||
           is_type(part, "text", "calendar") ||
           is_type(part, "application", "vnd.openxmlformats-officedocument.wordprocessingml.document");
}

/* Whether any of what was found from `start` on is of use to the flow. */
static bool has_content(const Parts *parts, size_t start)
{
    for (size_t i = start; i < parts->found.n; i++) {
        const Found *one = &parts->found.items[i];
        if (!parts->reads_data || !one->part || !(foreign_format(one->bytes) || is_trimming(one)))
            return true;
    }
    return false;
}

/* A mail that is forwarded as an attachment comes here too, and gives what it would have given itself. */
static void add_mail(Parts *parts, GMimeMessage *mail, int depth)
{
    Text covering = parts->text;
    parts->text = (Text){0};
    size_t before = parts->found.n;
    add_parts(parts, g_mime_message_get_mime_part(mail), NULL, depth);
    Found text = {.text = parts->text, .is_cover = parts->found.n > before};
    if (!has_content(parts, before) && parts->text.n > 0)
        list_add(parts->arena, &parts->found, text);
    parts->text = covering;
}

static void add_parts(Parts *parts, GMimeObject *object, GMimeObject *parent, int depth)
{
    if (depth > MAX_NESTING) {
        parts->too_deep = true;
    } else if (GMIME_IS_PART(object)) {
        add_leaf(parts, GMIME_PART(object), parent);
    } else if (GMIME_IS_MESSAGE_PART(object) && GMIME_MESSAGE_PART(object)->message) {
        add_mail(parts, GMIME_MESSAGE_PART(object)->message, depth + 1);
    } else if (GMIME_IS_MULTIPART(object)) {
        int n = g_mime_multipart_get_count(GMIME_MULTIPART(object));
        /* The second part of a signed mail is the signature. */
        for (int i = 0; i < (is_type(object, "multipart", "signed") ? MIN(n, 1) : n); i++)
            add_parts(parts, g_mime_multipart_get_part(GMIME_MULTIPART(object), i), object, depth + 1);
    }
}

/* Text that is not in the character set that it claims stays as it is, for the flow to judge. */
static Str decode_text(GMimePart *part, Arena *arena)
{
    Str bytes = decode(part, arena);
    const char *charset = g_mime_object_get_content_type_parameter(GMIME_OBJECT(part), "charset");
    size_t n;
    char *text = charset ? g_convert(bytes.p, (gssize)bytes.n, "UTF-8", g_mime_charset_iconv_name(charset),
                                     NULL, &n, NULL)
                         : NULL;
    return text ? (Str){arena_own(arena, text, g_free), n} : bytes;
}

static Str join_text(const Text *text, Arena *arena)
{
    if (text->n == 1)
        return decode_text(text->items[0], arena);
    GString *whole = arena_string(arena);
    for (size_t i = 0; i < text->n; i++) {
        if (whole->len > 0 && whole->str[whole->len - 1] != '\n')
            g_string_append(whole, "\r\n");
        string_append(whole, decode_text(text->items[i], arena));
    }
    return str_of_string(whole);
}

/* Goes by the name that the arrival will have, without its folders. */
static bool is_wanted(const ImapOptions *options, const char *name)
{
    const char *bare = name ? name : "";
    for (const char *slash; (slash = strpbrk(bare, "/\\"));)
        bare = slash + 1;
    return fnmatch(options->pattern, bare, FNM_CASEFOLD) == 0;
}

static void enclose(const Parts *parts, const ImapOptions *options, MailContents *contents)
{
    Arena *arena = parts->arena;
    for (size_t i = 0; i < parts->found.n; i++) {
        const Found *found = &parts->found.items[i];
        const char *name = found->part ? g_mime_part_get_filename(found->part) : NULL;
        if (!is_wanted(options, name))
            continue;
        Str bytes = found->part ? found->bytes : join_text(&found->text, arena);
        bool is_text = !found->part && g_utf8_validate_len(bytes.p, bytes.n, NULL);
        if (found->part || str_trim(bytes).n > 0)
            list_add(
                arena, &contents->enclosures,
                (Enclosure){.name = name, .bytes = bytes, .is_text = is_text, .is_cover = found->is_cover});
    }
}

static bool is_listed(const Strs *senders, const char *address)
{
    for (size_t i = 0; address && i < senders->n; i++)
        if (fnmatch(senders->items[i].p, address, FNM_CASEFOLD) == 0)
            return true;
    return senders->n == 0;
}

/* Some programs give all their mail one Message-ID, and others none. */
static const char *identify(GMimeMessage *mail, const GByteArray *raw, Arena *arena)
{
    const char *id = g_mime_message_get_message_id(mail);
    const char *date = g_mime_object_get_header(GMIME_OBJECT(mail), "Date");
    return id && *id ? arena_printf(arena, "%s %s", id, date ? date : "")
                     : arena_own(arena, g_compute_checksum_for_data(G_CHECKSUM_SHA256, raw->data, raw->len),
                                 g_free);
}

bool mail_unpack(GByteArray *raw, const ImapOptions *options, bool reads_data, Arena *arena,
                 MailContents *contents, const char **why_empty, GError **error)
{
    GMimeMessage *mail = mail_parse(raw, arena, error);
    if (!mail)
        return false;
    GMimeObject *top = g_mime_message_get_mime_part(mail);
    contents->sender = address_first(g_mime_message_get_from(mail), arena);
    /* A bounce holds what we sent, which must not come in again. */
    *why_empty = !is_listed(&options->senders, contents->sender) ? "its sender is not in `senders`"
                 : is_type(top, "multipart", "report")           ? "it is a mail server's notice"
                                                                 : NULL;
    if (*why_empty)
        return true;

    Parts parts = {.arena = arena, .reads_data = reads_data};
    add_mail(&parts, mail, 0);
    if (parts.too_deep || parts.found.n > MAX_ATTACHMENTS)
        return fail(error, ERROR_REFUSED,
                    "it has more than %d attachments, or parts nested more than %d deep; ask for it again as "
                    "several mails, and remove it from the mailbox",
                    MAX_ATTACHMENTS, MAX_NESTING);
    enclose(&parts, options, contents);
    GDateTime *date = g_mime_message_get_date(mail);
    contents->sent = date ? g_date_time_to_unix(date) * G_TIME_SPAN_SECOND : 0;
    contents->identity = identify(mail, raw, arena);
    contents->return_address = reply_address_of(mail, parts.has_attachments, arena);
    *why_empty = is_wanted(options, NULL) ? "it is empty" : "no attachment matches `pattern`";
    return true;
}
