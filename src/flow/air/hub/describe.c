/* How a house or a master stands, in plain words. */
#include "base/clock.h"
#include "flow/air/hub/hub.h"
#include "flow/air/hub/masters.h"
#include "flow/air/hub/outbox.h"

static void append_undelivered(GString *text, const Undelivered *undelivered)
{
    if (undelivered->state == OUTPUT_WAITING)
        g_string_append_printf(text, " It has yet to reach %s.", undelivered->to);
    else
        g_string_append_printf(text, " It has not reached %s: delivery %" G_GINT64_FORMAT " was %s.",
                               undelivered->to, undelivered->delivery,
                               output_state_names[undelivered->state]);
}

static void append_sending(GString *text, const StoredHouse *stored, Arena *arena)
{
    const HouseCopy *foremost = copies_foremost(&stored->copies);
    Parts lacking = stored_lacks(stored);
    /* The job has yet to look at a record that came after it stopped. */
    bool outdated = stored->verdict.stopped && stored->verdict.stopped != stored->message;
    bool sent = foremost->fhl.body.n > 0;
    if (stored->cancelled)
        g_string_append(text, "; cancelled.");
    else if (house_is_from_fhl(&stored->house))
        g_string_append(text, " as an FHL; not sent on.");
    else if (lacking)
        g_string_append_printf(text, "; lacks %s; %s.", parts_describe(lacking, arena),
                               sent ? "gets no new FHL" : "not sent");
    else if (stored->waiting && !sent)
        g_string_append(text, "; complete now that `required_parties` has changed; not sent yet, until a hub "
                              "has run with that setting.");
    else if (stored->verdict.stopped && !outdated)
        g_string_append_printf(text, "; complete, but fits no FHL; %s.",
                               sent ? "gets no new one" : "not sent");
    else if (stored->verdict.held)
        g_string_append_printf(text, "; complete; %s FHL waits for its master.",
                               sent ? "its new" : "not sent, as its");
    else if (stored->verdict.unrouted)
        g_string_append(text, "; complete; not sent, since it has no receiver.");
    else if (!sent)
        g_string_append(text, "; complete; not sent yet, until its master goes quiet.");
    else
        g_string_append(text, "; complete.");

    if (foremost->fhl.unsent && copy_counts(foremost))
        g_string_append(text, " Its FHL went nowhere, since the flow had no `to`.");
    else if (sent && copy_counts(foremost))
        g_string_append_printf(text, " Its last FHL was queued %s as %s.",
                               clock_iso(foremost->fhl.time, arena), foremost->fhl.name);
    if (foremost->undelivered)
        append_undelivered(text, foremost->undelivered);
    if (*stored->verdict.remark && !outdated)
        g_string_append_printf(text, " %s", stored->verdict.remark);
}

static void append_copy(GString *text, const HouseCopy *copy, Arena *arena)
{
    const char *name = copy_receiver_name(copy, arena);
    const StoredReply *reply = &copy->reply;
    if (copy->role == COPY_FORMER)
        g_string_append_printf(text, " %s no longer gets it, and was not told so.", name);
    else if (reply->arrival)
        g_string_append_printf(text, " %s %s %s%s%s.", name,
                               reply->rejected ? "rejected it (FNA)" : "received it (FMA)",
                               clock_iso(reply->time, arena), *reply->text ? ": " : "", reply->text);
    else if (copy->partner && copy_counts(copy))
        g_string_append_printf(text, " %s takes it, and has not replied.", name);
}

/* Only a rejection of the master, which none of its houses tells of. */
static const char *describe_master(Work *work, Str number)
{
    MasterRejection rejection = masters_get(work, number).rejection;
    if (!rejection.text)
        return NULL;
    GString *text = arena_string(work->arena);
    g_string_printf(text, "The airline rejected the master (FNA) %s: %s.",
                    clock_iso(rejection.time, work->arena), rejection.text);
    g_string_replace(text, "\n", "; ", 0);
    return text->str;
}

const char *air_describe(Work *work, Str key)
{
    if (str_starts(key, STR(REPLY_KEY_START)))
        return describe_master(work, str_skip(key, strlen(REPLY_KEY_START)));

    StoredHouses found = stored_by_keys(work, &(Strs){&key, 1});
    if (found.n == 0)
        return NULL;

    outbox_fill(work, &found);
    const StoredHouse *stored = &found.items[0];
    GString *text = arena_string(work->arena);
    g_string_printf(text, "Received %s", clock_iso(stored->received, work->arena));
    append_sending(text, stored, work->arena);
    for (size_t i = 0; i < stored->copies.n; i++)
        append_copy(text, &stored->copies.items[i], work->arena);
    if (owner_partner(stored->owner))
        g_string_append_printf(text, " It belongs to %s.", stored->owner);
    return text->str;
}
