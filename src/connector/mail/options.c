#include "connector/mail/options.h"

#include "connector/mail/address.h"

static bool finish_server(void *value, const Node *map, Arena *arena, GError **error)
{
    MailAccess *server = value;
    const Access *access = &server->access;
    /* Every use of GMime follows from options, which are read before any thread starts. */
    g_mime_init();

    bool has_password = access->password_file || access->password_env;
    if (!server->oauth)
        return has_password || !access->user ||
               node_fail(map, error, "user needs password_file, password_env or oauth");
    if (has_password)
        return node_fail(map, error, "give oauth or a password, not both");
    if (!access->user)
        return node_fail(map, error, "oauth needs a user: the address of the mailbox");
    server->client = oauth_read(server->oauth, arena, error);
    return server->client;
}

static const Field server_fields[] = {
    FIELD(MailAccess, access, FIELD_GROUP, .group = &access_shape),
    FIELD(MailAccess, starttls, FIELD_BOOL, .fallback = "true", .help = "Whether to demand encryption"),
    FIELD(MailAccess, oauth, FIELD_NODE, .help = "OAuth 2 client credentials, in place of a password"),
    {0},
};

static const Shape server_shape = {sizeof(MailAccess), server_fields, finish_server};

/* NULL if it cannot be a mailbox's name. The encoding leaves only printable ASCII. */
static const char *quote_box(const char *name, Arena *arena)
{
    g_autofree char *encoded =
        name && *name ? g_convert(name, -1, "UTF-7-IMAP", "UTF-8", NULL, NULL, NULL) : NULL;
    return encoded
               ? arena_printf(arena, "\"%s\"", (char *)arena_own(arena, g_strescape(encoded, NULL), g_free))
               : NULL;
}

static bool finish_imap(void *value, const Node *map, Arena *arena, GError **error)
{
    ImapOptions *options = value;
    const Node *url = node_get(map, "url");
    g_autofree char *path = NULL;
    g_uri_split(url->text, G_URI_FLAGS_NONE, NULL, NULL, NULL, NULL, &path, NULL, NULL, NULL);
    options->box = quote_box(path && *path ? path + 1 : NULL, arena);
    options->done_box = quote_box(options->move_to, arena);
    if (!options->box)
        return node_fail(url, error, "the url must end in a mailbox's name, as imaps://HOST/INBOX does");
    if (!options->done_box ||
        (options->after == MAIL_MOVE && !g_ascii_strcasecmp(options->box, options->done_box)))
        return node_fail(map, error, "move_to must name another mailbox than the url's");
    if (!options->server.access.user)
        return node_fail(map, error, "a mailbox needs a user, with password_file, password_env or oauth");

    const Node *senders = node_get(map, "senders");
    if (senders && options->senders.n == 0)
        return node_fail(senders, error, "senders is empty; leave it out to take everyone's mail");
    for (size_t i = 0; i < options->senders.n; i++)
        if (!address_is_plain(options->senders.items[i].p))
            return node_fail(senders, error,
                             "senders must be such as ops@example.com or *@example.com, not \"%s\"",
                             options->senders.items[i].p);
    return true;
}

static const Field imap_fields[] = {
    FIELD(ImapOptions, senders, FIELD_LIST, .tells_apart = true, .help = "The addresses whose mail is taken"),
    FIELD(ImapOptions, pattern, FIELD_TEXT, .fallback = "*", .help = "A glob on an attachment's name"),
    FIELD(ImapOptions, since, FIELD_DURATION, .fallback = "7d",
          .help = "How far back a new source takes the mail that is there"),
    FIELD(ImapOptions, after, FIELD_CHOICE, .fallback = "keep", .choices = CHOICES("keep", "move", "delete"),
          .help = "What becomes of a mail once it is stored"),
    FIELD(ImapOptions, move_to, FIELD_TEXT, .fallback = "Done", .help = "The mailbox for `after: move`"),
    FIELD(ImapOptions, server, FIELD_GROUP, .group = &server_shape),
    {0},
};

const Shape imap_options_shape = {sizeof(ImapOptions), imap_fields, finish_imap};

static const char *read_address(const char *text, const Node *node, Arena *arena, GError **error)
{
    const char *address = address_parse(text, arena);
    if (!address)
        node_fail(node, error,
                  "%s takes addresses such as ops@example.com or Ops <ops@example.com>, not \"%s\"",
                  node->key, text);
    return address;
}

static bool finish_smtp(void *value, const Node *map, Arena *arena, GError **error)
{
    SmtpOptions *options = value;
    for (size_t i = 0; i < options->mail_to.n; i++) {
        const char *address =
            read_address(options->mail_to.items[i].p, node_get(map, "mail_to"), arena, error);
        if (!address)
            return false;
        list_add(arena, &options->receivers, str_of(address));
    }
    options->sender = read_address(options->mail_from, node_get(map, "mail_from"), arena, error);
    return options->sender;
}

static const Field smtp_fields[] = {
    FIELD(SmtpOptions, mail_from, FIELD_TEXT, .required = true, .help = "The address that mail comes from"),
    FIELD(SmtpOptions, mail_to, FIELD_LIST, .help = "The addresses that it goes to"),
    FIELD(SmtpOptions, subject, FIELD_TEXT, .fallback = "{name}", .placeholders = CHOICES("{name}", "{id}"),
          .help = "The subject, with {name} and {id}"),
    FIELD(SmtpOptions, max_size, FIELD_SIZE, .fallback = "50MB", .help = "The largest file to mail"),
    FIELD(SmtpOptions, server, FIELD_GROUP, .group = &server_shape),
    {0},
};

const Shape smtp_options_shape = {sizeof(SmtpOptions), smtp_fields, finish_smtp};
