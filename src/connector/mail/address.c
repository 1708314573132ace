#include "connector/mail/address.h"

enum { MAX_ADDRESS = 254, MAX_HEADER_CHARACTERS = 255 };

bool address_is_plain(const char *address)
{
    for (const char *p = address; *p; p++)
        if (!g_ascii_isgraph(*p) || strchr("<>()[],;:\\\"", *p))
            return false;
    const char *at = strchr(address, '@');
    return at && at > address && at[1] && !strchr(at + 1, '@') && strlen(address) <= MAX_ADDRESS;
}

const char *address_first(InternetAddressList *list, Arena *arena)
{
    InternetAddress *first =
        list && internet_address_list_length(list) > 0 ? internet_address_list_get_address(list, 0) : NULL;
    if (!INTERNET_ADDRESS_IS_MAILBOX(first))
        return NULL;
    const char *address = internet_address_mailbox_get_idn_addr(INTERNET_ADDRESS_MAILBOX(first));
    return address && address_is_plain(address) ? arena_strdup(arena, address) : NULL;
}

const char *address_parse(const char *text, Arena *arena)
{
    InternetAddressList *list = strpbrk(text, "\r\n") ? NULL : internet_address_list_parse(NULL, text);
    if (!list)
        return NULL;
    arena_own(arena, list, g_object_unref);
    return internet_address_list_length(list) == 1 ? address_first(list, arena) : NULL;
}

const char *header_text(const char *text, Arena *arena)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    GString *line = arena_string(arena);
    const char *p = valid;
    for (int n = 0; *p && n < MAX_HEADER_CHARACTERS; n++, p = g_utf8_next_char(p))
        g_string_append_unichar(line, g_unichar_iscntrl(g_utf8_get_char(p)) ? ' ' : g_utf8_get_char(p));
    return line->str;
}
