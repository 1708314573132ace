/* A mailbox as a source. An item is a mail, known by the mailbox's UIDVALIDITY and its own UID. */
#include "base/clock.h"
#include "base/log.h"
#include "connector/mail/mail.h"
#include "connector/mail/mailbox.h"
#include "connector/mail/unpack.h"

#include <inttypes.h>

typedef struct {
    const ConnectorSetup *setup;
    const ImapOptions *options;
    Mailbox box;
    GArray *mails;       /* Of Mail, as last listed. */
    MailboxState listed; /* The mailbox at that time. */
} Imap;

static void *imap_open(const ConnectorSetup *setup)
{
    Imap *self = g_new0(Imap, 1);
    self->setup = setup;
    self->options = self->box.options = setup->options;
    self->mails = g_array_new(FALSE, FALSE, sizeof(Mail));
    dialogue_init(&self->box.dialogue, setup, &self->options->server);
    return self;
}

static void imap_close(void *data)
{
    Imap *self = data;
    dialogue_clear(&self->box.dialogue);
    g_array_unref(self->mails);
    g_free(self);
}

static bool imap_check(void *data, GError **error)
{
    return mailbox_select(&((Imap *)data)->box, error);
}

static int64_t imap_asked_to_wait(void *data)
{
    return dialogue_asked_wait(&((const Imap *)data)->box.dialogue);
}

static bool list_afresh(Imap *self, GError **error)
{
    self->listed = (MailboxState){0};
    g_array_set_size(self->mails, 0);
    if (self->box.state.count > 0 && !mailbox_list(&self->box, "1:*", self->mails, error))
        return false;
    self->listed = self->box.state;
    return true;
}

/* The stamp changes with the settings that choose what is taken, so that mail which was passed over is looked
 * at again; and with the mailbox, since another may have the same UIDVALIDITY. What was taken before is known
 * by its identity. */
static const char *stamp_of(const Imap *self, Arena *arena)
{
    uint64_t choice = str_hash(str_of(self->setup->location), 0);
    choice = str_hash(str_of(self->options->server.access.user), choice);
    choice = str_hash(str_of(self->options->pattern), choice);
    for (size_t i = 0; i < self->options->senders.n; i++)
        choice = str_hash(self->options->senders.items[i], choice);
    return arena_printf(arena, "%" PRIu64 " %" PRIx64, self->listed.validity, choice);
}

static bool imap_list(void *data, Arena *arena, SourceItems *items, GError **error)
{
    Imap *self = data;
    if (!mailbox_select(&self->box, error))
        return false;
    bool unchanged =
        self->listed.next_uid && memcmp(&self->listed, &self->box.state, sizeof self->listed) == 0;
    if (!unchanged && !list_afresh(self, error))
        return false;

    const char *stamp = stamp_of(self, arena);
    for (guint i = 0; i < self->mails->len; i++) {
        const Mail *mail = &g_array_index(self->mails, Mail, i);
        const char *name = arena_printf(arena, "mail %" PRIu64 "/%" PRIu64, self->listed.validity, mail->uid);
        list_add(arena, items,
                 (SourceItem){.name = name,
                              .stamp = stamp,
                              .size = (int64_t)MIN(mail->size, INT64_MAX),
                              .finished = true,
                              .serial = mail->uid,
                              .modified = mail->received});
    }
    return true;
}

/* Dovecot hangs up when it cannot read a mail, as any server may for reasons of its own. Only when it
 * does so twice is the mail to blame, and may later ones go first. */
static bool fetch(Imap *self, const SourceItem *item, GByteArray *raw, GError **error)
{
    g_autoptr(GError) failure = NULL;
    for (int i = 0; i < 2; i++) {
        g_clear_error(&failure);
        if (mailbox_fetch(&self->box, item->serial, self->setup->max_file, raw, &failure))
            return true;
        if (!self->box.said_bye || dialogue_is_throttled(&self->box.dialogue) ||
            !mailbox_select(&self->box, NULL) || self->box.state.validity != self->listed.validity)
            return fail_with(error, g_steal_pointer(&failure));
    }
    return fail(error, ERROR_PASSING, "%s", failure->message);
}

static bool imap_unpack(void *data, const SourceItem *item, Arena *arena, MailContents *contents,
                        GError **error)
{
    Imap *self = data;
    GByteArray *raw = arena_own(arena, g_byte_array_new(), (GDestroyNotify)g_byte_array_unref);
    bool reads_data = self->setup->reads_data;
    const char *why_empty;
    if (!fetch(self, item, raw, error) ||
        !mail_unpack(raw, self->options, reads_data, arena, contents, &why_empty, error))
        return false;
    if (contents->enclosures.n == 0)
        log_event(LOG_NOTE, "%s: %s from %s is left in %s, since %s", self->setup->flow, item->name,
                  contents->sender ? contents->sender : "an unknown sender", self->setup->url, why_empty);
    return true;
}

static bool imap_keeps(void *data)
{
    return ((const Imap *)data)->options->after == MAIL_KEEP;
}

static int64_t imap_looks_back(const void *options)
{
    return ((const ImapOptions *)options)->since;
}

static bool is_among(const GArray *mails, uint64_t uid)
{
    for (guint i = 0; i < mails->len; i++)
        if (g_array_index(mails, Mail, i).uid == uid)
            return true;
    return false;
}

static bool imap_remove(void *data, SourceItem *const *items, size_t n, GError **error)
{
    Imap *self = data;
    if (n == 0)
        return true;
    g_autoptr(GString) uids = g_string_new(NULL);
    for (size_t i = 0; i < n; i++)
        g_string_append_printf(uids, "%s%" PRIu64, i > 0 ? "," : "", items[i]->serial);

    bool moves = self->options->after == MAIL_MOVE;
    g_autoptr(GError) refusal = NULL;
    (moves ? mailbox_move : mailbox_delete)(&self->box, uids->str, &refusal);
    if (error_is(refusal, ERROR_AWAY))
        return fail_with(error, g_steal_pointer(&refusal));

    g_autoptr(GArray) left = g_array_new(FALSE, FALSE, sizeof(Mail));
    if (!mailbox_list(&self->box, uids->str, left, error))
        return false;
    for (size_t i = 0; i < n; i++)
        if (is_among(left, items[i]->serial))
            fail(&items[i]->error, ERROR_PASSING,
                 "cannot %s it: %s; check the user's rights%s, or set `after: keep`",
                 moves ? "move" : "delete", refusal ? refusal->message : "the server left it in place",
                 moves ? " and `move_to`" : "");
    return true;
}

const MailSource imap_source = {
    .listed.connector = {.schemes = CHOICES("imap", "imaps"),
                         .options = &imap_options_shape,
                         .open = imap_open,
                         .close = imap_close,
                         .check = imap_check,
                         .asked_to_wait = imap_asked_to_wait},
    .listed.poll = 30 * SECOND,
    .listed.list = imap_list,
    .listed.looks_back = imap_looks_back,
    .listed.keeps = imap_keeps,
    .listed.remove = imap_remove,
    .unpack = imap_unpack,
};
