#include "format/records/refusal.h"

#include "format/archive/archive.h"
#include "format/archive/foreign.h"

G_DEFINE_QUARK(crossdock_refusal, refusal_error)

static const ProblemDef REFUSALS[] = {
    [REFUSAL_BAD_XML] = {"bad-xml", "Have the file written again."},
    [REFUSAL_BAD_WORKBOOK] = {"bad-workbook", "Save it again as xlsx or csv, without a password."},
    [REFUSAL_BAD_ARCHIVE] = {"bad-archive", "Pack it again, without a password."},
    [REFUSAL_UNZIPS_TOO_FAR] = {"unzips-too-far", "Send it as plain csv, split it, or raise `max_unzipped`.",
                                .partner_advice = "Send it as plain csv, or split it."},
};
static const ProblemDef TOO_BIG = {"file-too-big", "Split it, or raise `max_file`.",
                                   .partner_advice = "Split it."};
static const ProblemDef UNREADABLE = {"unreadable-file"};

bool refusal_set(GError **error, RefusalCode code, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_propagate_error(error, g_error_new_valist(REFUSAL_ERROR, (int)code, format, args));
    va_end(args);
    return false;
}

void refusal_report(const GError *error, Place place, Problems *problems)
{
    const ProblemDef *def = error->domain == REFUSAL_ERROR   ? &REFUSALS[error->code]
                            : error_is(error, ERROR_REFUSED) ? &TOO_BIG
                                                             : &UNREADABLE;
    problem_add(problems, def, place, "%s", error->message);
}

bool refusal_report_foreign(const Input *input, const char *advice, Problems *problems)
{
    static const ProblemDef PACKED = {"bad-archive", "Unpack it first."};
    Place place = {.file = input->name};
    const char *format = foreign_format(input->window);
    if (format) {
        const char *code = foreign_is_old_workbook(input->window) ? "bad-workbook" : "no-records";
        problem_add(problems, &(ProblemDef){.code = code, .advice = advice}, place,
                    "This is %s, which is not read.", format);
        return true;
    }
    if (!archive_is(input->window))
        return false;
    problem_add(problems, &PACKED, place,
                "This is an archive, and none is opened inside another or for a setting.");
    return true;
}

void refusal_report_long_record(int64_t max_record, Place place, Problems *problems)
{
    static const ProblemDef TOO_LONG = {
        "record-too-long", "Check that the file has a line end after each record, or raise `max_record`.",
        .partner_advice = "Check that the file has a line end after each record."};
    g_autofree char *limit = g_format_size_full((guint64)max_record, G_FORMAT_SIZE_IEC_UNITS);
    problem_add(problems, &TOO_LONG, place, "This record is longer than the limit of %s.", limit);
}

void refusal_report_many_errors(size_t max_errors, Place place, Problems *problems)
{
    static const ProblemDef TOO_MANY = {"too-many-errors", "Correct those above, or raise `max_errors`.",
                                        .partner_advice = "Correct those above, and send it again."};
    problem_add(problems, &TOO_MANY, place,
                "By this line the file has more than %zu errors, so all of it is refused.", max_errors);
}
