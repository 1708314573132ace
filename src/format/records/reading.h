/* The settings for reading a partner's files. A flow embeds them:
 *
 *     FIELD(AirSettings, reading, FIELD_GROUP, .group = &reading_shape) */
#pragma once

#include "base/shape.h"
#include "format/records/field/field.h"

#define DELIMITERS ",;\t|"

/* In place of a delimiter: each line is a JSON object. */
#define JSON_LINES '{'

/* How a file's records are written, as its first one shows. */
typedef struct {
    char delimiter; /* '\n' in a fixed file, or JSON_LINES; 0 if the form is not known. */
    size_t margin;  /* How many blank columns stand before the records. */
} RecordForm;

typedef enum { DECIMAL_POINT, DECIMAL_COMMA } DecimalMark;

typedef struct {
    const Layout *layout; /* NULL if the settings name none. */
    const CodeTables *tables;
    const char *encoding; /* NULL for UTF-8. */
    DateOrder date_order; /* The setting, or else the layout's. */
    Widths widths;        /* Likewise. */
    DecimalMark decimal;
    Strs sheets; /* Those of a workbook to read; or none, for all that fit. */
    int64_t max_file, max_record, max_unzipped, max_errors;
    /* No setting: it is known only for records cut from a file, which are then read as they were there. None
     * passes for a title, or shows another form. */
    RecordForm form;
    /* No setting: the fields that say which trip or load a plain sheet's row is of, ending with NULL; or
     * NULL. */
    const char *const *key_fields;

    struct {
        const char *layout;
        const Node *tables;
        bool date_order, decimal, widths;
    } given;
} Reading;

extern const Shape reading_shape;

/* The settings as they are when none is given. */
Reading reading_defaults(Arena *arena);

/* For a flow's `finish`: loads the built-in layout `name` unless the settings name a layout. */
bool reading_default_layout(Reading *reading, const char *name, Arena *arena, GError **error);

/* A copy of the settings that reads by another layout, which is built in or named at `from`. */
bool reading_with_layout(const Reading *reading, const char *name, const Node *from, Reading *copy,
                         Arena *arena, GError **error);

void reading_set_layout(Reading *reading, const Layout *layout);

/* For reading values as the settings say. It judges in silence until it is given `problems`. */
FieldContext reading_field_context(const Reading *reading, Arena *arena);

/* Checks the `encoding` that was given at `node`, and makes it NULL for UTF-8. */
bool reading_check_encoding(Reading *reading, const Node *node, GError **error);

/* The character set that a file's byte order mark names, or else that of the settings. NULL for UTF-8. */
const char *reading_encoding_of(const Reading *reading, Str bytes);

/* Whether line ends, delimiters and quotes can be found without decoding. Not so in UTF-16 or EBCDIC. */
bool reading_keeps_ascii(const Reading *reading);
