#include "format/refusal.h"

G_DEFINE_QUARK(crossdock_refusal, refusal_error)

static const ProblemDef REFUSALS[] = {
    [REFUSAL_BAD_XML] = {"bad-xml", "Have the file written again."},
    [REFUSAL_BAD_WORKBOOK] = {"bad-workbook", "Save it again as xlsx or csv, without a password."},
    [REFUSAL_UNZIPS_TOO_FAR] = {"unzips-too-far", "Save it as csv, split it, or raise `max_unzipped`."},
};
static const ProblemDef TOO_BIG = {"file-too-big", "Split it, or raise `max_file`."};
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
