/* Arrivals that came in one item, as a mail's text and attachments do.
 *
 * 1. Each has the id of the first of them in `came_with`.
 * 2. They run in an order that puts last those which no flow reads, so what is beside one is known by then.
 * 3. One that has nothing like its flow's data is marked `off_topic`. Unless it is a spreadsheet, that is one
 *    in which the flow finds no record, header or tag.
 * 4. Of those, a picture, a PDF or a page is filtered if another has data, and a text unless it is the only
 *    sign of the item. So an item with no data always leaves a case. */
#pragma once

#include "engine/flow.h"

/* Whether a file with these bytes goes after the others of its item. */
bool enclosure_goes_last(const Flow *flow, Str bytes, bool is_text);

/* For an arrival that its flow has just split or refused: keeps rules 3 and 4, and may filter `whole`. */
void enclosure_judge(Tx *tx, Message *whole);
