#include "flow/trips/rules/draft.h"

Place draft_place(const ChangeDraft *self, int64_t line, const char *field, const char *value)
{
    return (Place){.file = self->message->file, .line = line, .field = field, .value = str_of(value)};
}

bool draft_may_tell_of(const ChangeDraft *self, const Trip *trip)
{
    return message_may_tell_of(self->message, trip == self->trip ? self->next.owner : trip->owner);
}

void draft_warn_overruled(ChangeDraft *self, Place place, const char *former, const Trip *trip)
{
    revision_warn_overruled(self->message, place, str_of(former));
    if (!draft_may_tell_of(self, trip))
        problem_word_for_partner(&self->message->problems, "It replaces what an operator had set.");
}

void draft_cells(ChangeDraft *self, TripRow *row, TripRow *filed, const TripRow *said, TripColumnSet columns)
{
    for (size_t c = 0; c < N_COLUMNS; c++) {
        if (!(columns & COLUMN_BIT(c)))
            continue;
        const TripColumn *column = &trip_columns[c];
        const char *former = *row_cell(row, column), *value = *row_cell(said, column);
        RevisedField field = {.value = str_of(former), .filed = str_of(*row_cell(filed, column))};
        if (revision_apply(&field, str_of(value), self->message) == REVISION_OVERRULED)
            draft_warn_overruled(self, draft_place(self, said->order.line, column->name, value), former,
                                 self->trip);
        *row_cell(row, column) = field.value.p;
        *row_cell(filed, column) = field.filed.p;
    }
}

ReviseEffect draft_outdated(ChangeDraft *self, const char *what, const char *name)
{
    Arena *arena = self->board->arena;
    list_add(arena, &self->revised.left_alone, str_of(arena_printf(arena, "%s %s", what, name)));
    return CHANGE_OUTDATED;
}
