#include "flow/air/findings.h"

#include "format/json/values.h"

#include <inttypes.h>
#include <stdio.h>

static int compare_places(const void *a, const void *b, void *file_ranks)
{
    const Problem *left = a;
    const Problem *right = b;
    if (!g_str_equal(left->file, right->file))
        return GPOINTER_TO_INT(g_hash_table_lookup(file_ranks, left->file)) -
               GPOINTER_TO_INT(g_hash_table_lookup(file_ranks, right->file));
    return (left->line > right->line) - (left->line < right->line);
}

/* By file and line. The sort is stable, so a line's problems stay in the order of its fields. */
static void sort_problems(const Call *call, Problems *problems)
{
    g_autoptr(GHashTable) ranks = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < call->n_operands; i++)
        g_hash_table_insert(ranks, (char *)call->operands[i], GINT_TO_POINTER(i + 1));
    g_qsort_with_data(problems->items, (int)problems->n, sizeof(Problem), compare_places, ranks);
}

static json_t *replies_to_json(Replies replies)
{
    json_t *array = json_array();
    for (const Reply *reply = replies.items; reply < replies.items + replies.n; reply++)
        json_array_append_new(
            array, json_pack("{ss% ss ss}", "key", reply_subject(reply).p, reply_subject(reply).n, "status",
                             reply->rejected ? "rejected" : "received", "text", reply->reason));
    return array;
}

static void print_member(const char *name, json_t *value)
{
    printf(", \"%s\": ", name);
    json_dumpf(value, stdout, 0);
    json_decref(value);
}

/* There may be a million problems, so they are not made into a tree first. */
static void print_json(const Findings *findings, const char *out)
{
    const IntakeTally *tally = &findings->tally;
    printf("{\"records\": %" PRId64 ", \"houses\": {\"complete\": %" PRId64 ", \"incomplete\": %" PRId64
           ", \"rejected\": %" PRId64 "}, \"problems\": [",
           tally->records, tally->complete, tally->incomplete, tally->rejected);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < findings->problems.n; i++) {
        problem_append_json(&findings->problems.items[i], g_string_assign(text, i > 0 ? ", " : ""));
        fputs(text->str, stdout);
    }
    putchar(']');
    Replies replies = intake_replies(findings->intake);
    if (replies.n > 0)
        print_member("replies", replies_to_json(replies));
    if (out)
        print_member("written", json_texts(findings->written));
    puts("}");
}

static void print_text(const Findings *findings, const char *out)
{
    const Problems *problems = &findings->problems;
    problems_print(problems, stdout);
    Replies replies = intake_replies(findings->intake);
    for (const Reply *reply = replies.items; reply < replies.items + replies.n; reply++)
        printf("The airline %s %s%.*s: %s\n", reply->rejected ? "rejected" : "received",
               reply->answers_fwb ? "the FWB " : "", STR_ARG(reply_subject(reply)), reply->reason);

    const IntakeTally *tally = &findings->tally;
    int64_t errors = (int64_t)problems->errors;
    int64_t warnings = (int64_t)problems->n - errors;
    printf("%" PRId64 " record%s. Houses: %" PRId64 " complete, %" PRId64 " incomplete, %" PRId64
           " rejected. "
           "%" PRId64 " error%s, %" PRId64 " warning%s.\n",
           tally->records, plural(tally->records), tally->complete, tally->incomplete, tally->rejected,
           errors, plural(errors), warnings, plural(warnings));
    if (out)
        printf("Wrote %zu FHL%s to %s.\n", findings->written.n, plural((int64_t)findings->written.n), out);
}

void findings_print(Findings *findings, const Call *call, bool json, const char *out)
{
    sort_problems(call, &findings->problems);
    if (json)
        print_json(findings, out);
    else
        print_text(findings, out);
}
