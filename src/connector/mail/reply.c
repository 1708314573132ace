#include "connector/mail/reply.h"

#include <fnmatch.h>

/* RFC 3834's signs of automatic mail, and those that Exchange, mailing lists and older responders give. */
static const struct {
    const char *header, *glob;
} automatic_signs[] = {
    {"Auto-Submitted", "!(no|no[ ;\\(]*)"},
    {"Return-Path", "<*( )>"},
    {"Precedence", "@(bulk|junk|list|auto_reply)"},
    {"List-Id", "*"},
    {"X-Auto-Response-Suppress", "*@(all|autoreply)*"},
    {"X-Autoreply", "*"},
    {"X-Autorespond", "*"},
};

#define ROBOTS "@(mailer-daemon|postmaster|no?([-_.])reply|do?([-_.])not?([-_.])reply)@*"

static bool matches(const char *glob, const char *text)
{
    return text && fnmatch(glob, text, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

static bool has_header(GMimeMessage *mail, const char *name, const char *glob, Arena *arena)
{
    const char *value = g_mime_object_get_header(GMIME_OBJECT(mail), name);
    return value && matches(glob, header_text(value, arena));
}

static bool is_automatic(GMimeMessage *mail, bool has_attachments, Arena *arena)
{
    for (size_t i = 0; i < G_N_ELEMENTS(automatic_signs); i++)
        if (has_header(mail, automatic_signs[i].header, automatic_signs[i].glob, arena))
            return true;
    /* Some responders give no sign, but none answers a report with a new file. */
    return !has_attachments && has_header(mail, "In-Reply-To", "*<" OWN_ID_START "*", arena);
}

static bool is_fit_id(const char *id)
{
    enum { MAX_ID = 900 };
    for (const char *p = id; p && *p; p++)
        if (!g_ascii_isgraph(*p) || *p == '<' || *p == '>')
            return false;
    return id && strlen(id) <= MAX_ID;
}

const char *reply_address_of(GMimeMessage *mail, bool has_attachments, Arena *arena)
{
    const char *to = address_first(g_mime_message_get_reply_to(mail), arena);
    to = to ? to : address_first(g_mime_message_get_from(mail), arena);
    if (!to || matches(ROBOTS, to) || is_automatic(mail, has_attachments, arena))
        return NULL;
    const char *id = g_mime_message_get_message_id(mail);
    return arena_printf(arena, "%s\n%s\n%s", to, is_fit_id(id) ? id : "",
                        header_text(g_mime_message_get_subject(mail), arena));
}

Reply reply_parse(const char *return_address, Arena *arena)
{
    Str rest = str_of(return_address), to = str_cut(&rest, '\n'), id = str_cut(&rest, '\n');
    return (Reply){arena_copy(arena, to).p, arena_copy(arena, id).p, arena_copy(arena, rest).p};
}
