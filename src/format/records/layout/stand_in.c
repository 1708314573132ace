#include "format/records/layout/stand_in.h"

static bool kind_is_within(FieldKind theirs, FieldKind ours)
{
    bool whole = theirs == KIND_WHOLE || theirs == KIND_DIGITS;
    return theirs == ours || ours == KIND_TEXT || (whole && (ours == KIND_WHOLE || ours == KIND_NUMBER));
}

bool field_can_stand_in(const LayoutField *theirs, const LayoutField *ours)
{
    if (!kind_is_within(theirs->kind, ours->kind) || (ours->listed && !theirs->listed))
        return false;
    for (size_t i = 0; ours->listed && i < theirs->values.n; i++) {
        g_autofree char *value = g_ascii_strup(theirs->values.items[i].p, -1);
        if (!code_table_has(ours->listed, str_of(value)))
            return false;
    }
    return !ours->required || theirs->required;
}
