/* The rules of every endpoint that holds files, on this machine or another. */
#pragma once

#include "engine/connector.h"

/* What a source takes, and what becomes of it. */
typedef struct {
    const char *pattern, *marker;
    enum { AFTER_MOVE, AFTER_DELETE, AFTER_KEEP } after;
} TakeOptions;

extern const Shape take_options_shape;

bool files_wants(const TakeOptions *taking, const char *name);

/* The name of a file's marker; NULL if there are no markers. */
const char *files_marker_name(const TakeOptions *taking, const char *name, Arena *arena);

/* An item's stamp, for the caller to free. */
char *files_stamp(struct timespec changed, int64_t size);

/* Oldest first, then by name. */
void files_sort(SourceItems *items);

/* For a name that is taken: the same, with the time before its ending. */
const char *files_other_name(const char *name, Arena *arena);

/* Fails with ERROR_STALE. */
bool files_changed(const SourceItem *item, GError **error);

/* What a destination does when a name is taken. */
typedef enum { EXISTS_WAIT, EXISTS_REPLACE } IfExists;

#define EXISTS_FIELD(Struct)                                                                                 \
    FIELD(Struct, exists, FIELD_CHOICE, .fallback = "wait", .choices = CHOICES("wait", "replace"),           \
          .help = "What to do if the name is taken")

/* Where in `folder` a parcel is staged. */
const char *files_hidden_path(const char *folder, const Parcel *parcel);

/* Refuses a name that would hide the file, or put it elsewhere. */
bool files_check_name(const Parcel *parcel, GError **error);

/* Each fails with ERROR_PASSING. The second also forgets where the parcel was staged. */
bool files_name_taken(const Parcel *parcel, GError **error);
bool files_stage_again(Parcel *parcel, GError **error);
