/* What a message's sender may send, and whose records it may change.
 *
 * A flow keeps an owner with each record: the name of the partner who first sent it, or OWNER_US. NULL is for
 * a record of release 0.1.0 whose arrival named nobody. It goes to the first partner who sends it again. */
#pragma once

#include "engine/flow/message.h"

#define OWNER_US ""

/* A case with either code holds nothing. A flow is not told of it, and work_cases_in leaves it out. */
#define CODE_NOT_YOURS "not-yours"
#define CODE_NOT_ALLOWED "not-allowed"

/* The partner who is this owner; NULL for OWNER_US and for none. */
static inline const char *owner_partner(const char *owner)
{
    return owner && *owner ? owner : NULL;
}

/* Whether the message may state anew a record that has this owner. */
bool message_may_change(const Message *message, const char *owner);

/* Whether it may remove such a record, or take it from where it is. Unlike sending it again, that gives no
 * claim to one that has no owner. */
bool message_may_remove(const Message *message, const char *owner);

/* Whether its notes and warnings may tell of such a record. A partner that may change all is still told only
 * of its own. */
bool message_may_tell_of(const Message *message, const char *owner);

/* The owner of a record that the message makes. */
const char *message_owner(const Message *message);

/* The owner of a stored record once the message has changed or repeated it. */
const char *message_next_owner(const Message *message, const char *owner);

/* Makes the message a case, for a record that it may not change. `what` must name that only as the sender
 * did: "House H1". The owner is shown to us alone. All else that was found goes, since it may tell of the
 * record. */
void message_refuse_not_yours(Message *message, Place place, const char *what, const char *owner);

/* Whether the sender may send this kind of data, which is one of its flow kind's `inputs.kinds`, or NULL for
 * any at all. If not, the message is now a case. */
bool message_check_sends(Message *message, const char *kind);

/* Makes the message a case, for data that its sender may not send. `cause` is a sentence for the sender. */
void message_refuse_not_allowed(Message *message, const char *cause);

bool message_is_refused_for_rights(const Message *message);
