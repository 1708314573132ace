/* What prepare makes of a message. */
#pragma once

#include "flow/air/hub/act.h"
#include "flow/air/rules/intake.h"

/* Split makes a message of one house or one reply, but an edit, or a master's case, may hold several. */
typedef struct {
    Houses houses;
    Replies replies;
    Refusals refusals;
    const AirAct *act;
    bool retold; /* It is a case that the job made of stored records, and nobody has edited it. It is not
                    read. */
} PreparedMessage;
