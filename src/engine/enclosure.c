#include "engine/enclosure.h"

#include "engine/config.h"
#include "format/foreign.h"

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

static bool is_off_topic(const Message *whole)
{
    static const char *const codes[] = {"no-records", "no-header", "bad-workbook", NULL};
    if (whole->state != MESSAGE_HOSPITAL || is_named_as_spreadsheet(whole->file))
        return false;
    const char *code = problems_first_error(&whole->problems)->code;
    bool has_tag = str_starts(str_trim(without_bom(whole->body)), STR("<"));
    return foreign_is_for_display(whole->body) || g_strv_contains(codes, code) ||
           (g_str_equal(code, "bad-xml") && !has_tag);
}

/* Why an arrival that is off topic needs no person; or NULL. */
static const char *reason_to_filter(Tx *tx, const Message *whole, int64_t first)
{
    bool beside_data = db_number(
        tx, "SELECT id FROM arrivals WHERE came_with = :first AND id < :id AND off_topic = 0 LIMIT 1", first,
        whole->arrival);
    if (whole->origin.format == FORMAT_TEXT) {
        bool more_follow =
            db_number(tx, "SELECT id FROM arrivals WHERE came_with = :first AND id > :id LIMIT 1", first,
                      whole->arrival);
        return beside_data || more_follow ? "The mail's text holds nothing for this flow" : NULL;
    }
    if (!beside_data || !foreign_is_for_display(whole->body))
        return NULL;
    return arena_printf(tx_arena(tx), "It is %s, and the mail has other data", foreign_format(whole->body));
}

void enclosure_judge(Tx *tx, Message *whole)
{
    if (whole->origin.sender != SENDER_SOURCE)
        return;
    bool off_topic = is_off_topic(whole);
    int64_t first = db_number(tx,
                              "UPDATE arrivals SET off_topic = :off_topic WHERE id = :id "
                              "AND came_with IS NOT NULL RETURNING came_with",
                              off_topic, whole->arrival);
    const char *reason = first && off_topic ? reason_to_filter(tx, whole, first) : NULL;
    if (!reason)
        return;
    whole->state = MESSAGE_FILTERED;
    whole->note = reason;
    whole->problems = (Problems){.arena = whole->problems.arena};
}
