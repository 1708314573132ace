/* Arrivals that came in one item, as a mail's text and attachments do.
 *
 * 1. Each has the id of the first of them in `came_with`.
 * 2. They run in an order that puts last those which no flow reads, so what is beside one is known by then.
 * 3. One that has nothing like its flow's data is marked `off_topic`. Unless it is a spreadsheet, that is one
 *    in which the flow finds no record, header or tag. So is an archive that holds only such files.
 * 4. Of those, a picture, a PDF or a page is filtered if another has data, and so is a text that was taken
 *    beside attachments (`is_cover`). So an item with no data always leaves a case.
 * 5. A reply marks all of them `answered`. Only a retry that gets data out of one earns another reply. */
#pragma once

#include "engine/flow.h"

/* Whether a file with these bytes goes after the others of its item. */
bool enclosure_goes_last(const Flow *flow, Str bytes, bool is_text);

/* Whether a file that its flow has refused has nothing like the flow's data. */
bool enclosure_is_off_topic(const Message *file);

/* For an arrival that its flow has just split or refused: keeps rules 3 to 5, and may filter `whole`.
 * `gave_data` says whether it gave any message that is not off topic. */
void enclosure_judge(Tx *tx, Message *whole, bool gave_data);
