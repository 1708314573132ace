/* Mail: an IMAP mailbox as a source, and an SMTP server as a destination. */
#pragma once

#include "engine/connector.h"

extern const MailSource imap_source;
extern const Destination smtp_destination;
