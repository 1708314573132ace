/* How a stored record takes what a message says of it. Flows that keep records share these rules.
 *
 * 1. A repeat is not news: a file changes a field only if it says something else than files last said. So an
 *    operator's correction outlives the daily export.
 * 2. A file that does say something else wins, and its sender is warned if that replaces a correction.
 * 3. An operator's edit or act is never a repeat, and leaves what files said as it was.
 * 4. Old data never undoes new: a replay or a repair leaves alone what a later arrival gave, and a file that
 * is much older than the one that last changed the record waits for a person. */
#pragma once

#include "engine/flow/message.h"

/* One field of a record. Whether a record exists, and what it belongs to, are fields too. */
typedef struct {
    Str value;
    Str filed;    /* What files last said. `p` is NULL if none has spoken of it. */
    int64_t rank; /* Of the latest arrival that gave it, even as a repeat. A record's fields may share one. */
} RevisedField;

typedef enum {
    REVISION_NONE,       /* The value is as it was. */
    REVISION_LEFT_ALONE, /* A later arrival gave another value, which stays. */
    REVISION_CHANGED,
    REVISION_OVERRULED, /* A file has changed what an operator had set. */
} Revision;

/* Applies what the message says to the field. Nothing is copied. */
Revision revision_apply(RevisedField *field, Str said, const Message *message);

/* Whether the message is an operator's own word, as against a file's. */
static inline bool message_is_edit(const Message *message)
{
    return message->format == FORMAT_EDIT || message->act;
}

/* For REVISION_OVERRULED: warns that the field at `place` replaces `former`. */
void revision_warn_overruled(Message *message, Place place, Str former);

/* That warning for a flow in which others than an operator correct fields. `who` is as in "another sender".
 */
void revision_warn_replaced(Message *message, Place place, Str former, const char *who);

/* For REVISION_LEFT_ALONE: ends the message's note by naming what stayed, such as "the weight". Call it once
 * the note is set. With nothing in `what`, it does nothing. */
void revision_note_left_alone(Message *message, const Strs *what, Arena *arena);

/* A record's file times are text that the flow stores with it, and that starts empty or NULL. They say, for
 * each source, when the file that last changed the record was made. */

#define OLDER_FILE_CODE "older-file"

/* Whether the message is too old to change the record. */
bool revision_is_older(const char *file_times, const Message *message);

/* For a message that would change the record: whether it is too old for that. If so it is now a case,
 * `older-file`, and the flow must keep nothing of it. `record` names it, as in "house PS1001". */
bool revision_refuse_older(const char *file_times, Message *message, const char *record);

/* The file times of a record that the message has changed. */
const char *revision_file_times(const char *file_times, const Message *message, Arena *arena);
