/* Failures beneath the reader that refuse a whole file, and the problems that they become. */
#pragma once

#include "base/input.h"
#include "base/problem.h"

#define REFUSAL_ERROR refusal_error_quark()
GQuark refusal_error_quark(void);

typedef enum {
    REFUSAL_BAD_XML,
    REFUSAL_BAD_WORKBOOK,
    REFUSAL_BAD_ARCHIVE,
    REFUSAL_UNZIPS_TOO_FAR,
} RefusalCode;

/* Sets *error and returns false. `format` gives the cause as a sentence. */
bool refusal_set(GError **error, RefusalCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Reports one of these, or the error of an Input. */
void refusal_report(const GError *error, Place place, Problems *problems);

/* If the file is of a format that no flow reads, or is an archive where none is unpacked, reports it by that
 * name and returns true. The input's window has at least FOREIGN_HEAD bytes, and all of a zip. */
bool refusal_report_foreign(const Input *input, const char *advice, Problems *problems);

/* Report that `max_record` and `max_errors` were passed. */
void refusal_report_long_record(int64_t max_record, Place place, Problems *problems);
void refusal_report_many_errors(size_t max_errors, Place place, Problems *problems);
