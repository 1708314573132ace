#include "engine/intake/enclosure.h"

#include "config/config.h"
#include "format/archive/foreign.h"

#include <fnmatch.h>

bool enclosure_goes_last(const Flow *flow, Str bytes, bool is_text)
{
    return flow->kind->split && !is_text && foreign_format(bytes);
}

/* Many programs export a web page under such a name. */
static bool is_named_as_spreadsheet(const char *name)
{
    return fnmatch("*.@(xls|xls[xmb]|ods|[ct]sv|numbers)", name, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool enclosure_is_off_topic(const Message *file)
{
    static const char *const codes[] = {"no-records", "no-header", "bad-workbook", "not-rib-messages", NULL};
    if (is_named_as_spreadsheet(file->file))
        return false;
    const char *code = problems_first_error(&file->problems)->code;
    bool has_tag = str_starts(str_trim(without_bom(file->body)), STR("<"));
    return foreign_is_for_display(file->body) || g_strv_contains(codes, code) ||
           (g_str_equal(code, "bad-xml") && !has_tag);
}

/* Why an attachment that is off topic needs no person; or NULL. */
static const char *reason_to_filter(Tx *tx, const Message *whole, int64_t first)
{
    bool beside_data = db_number(
        tx, "SELECT id FROM arrivals WHERE came_with = :first AND id < :id AND off_topic = 0 LIMIT 1", first,
        PARAM(id, whole->arrival));
    if (!beside_data || whole->origin.format == FORMAT_TEXT || !foreign_is_for_display(whole->body))
        return NULL;
    return arena_printf(tx_arena(tx), "It is %s, and the mail has other data", foreign_format(whole->body));
}

void enclosure_judge(Tx *tx, Message *whole, bool gave_data)
{
    if (whole->origin.sender != SENDER_SOURCE)
        return;
    bool refused = whole->state == MESSAGE_HOSPITAL;
    bool off_topic = refused ? enclosure_is_off_topic(whole) : !gave_data;
    bool no_news = refused || off_topic;
    Rows rows = db_query(tx,
                         "UPDATE arrivals SET off_topic = :off_topic, answered = answered * :no_news "
                         "WHERE id = :id AND came_with IS NOT NULL RETURNING came_with, is_cover",
                         off_topic, no_news, PARAM(id, whole->arrival));
    int64_t first;
    bool is_cover;
    if (!rows_next(&rows, &first, &is_cover) || !refused || !off_topic)
        return;
    const char *reason =
        is_cover ? "The mail's text holds nothing for this flow" : reason_to_filter(tx, whole, first);
    if (!reason)
        return;
    whole->state = MESSAGE_FILTERED;
    whole->note = reason;
    whole->problems = (Problems){.arena = whole->problems.arena};
}
