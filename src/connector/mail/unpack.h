/* From the bytes of a mail to the arrivals in it. */
#pragma once

#include "connector/mail/options.h"
#include "engine/connector.h"

/* For a flow that `reads_data`, a mail's text is taken beside attachments that no flow can read.
 * With no enclosures, *why_empty says why. `raw` must last as long as `arena`. Fails with ERROR_REFUSED. */
bool mail_unpack(GByteArray *raw, const ImapOptions *options, bool reads_data, Arena *arena,
                 MailContents *contents, const char **why_empty, GError **error);
