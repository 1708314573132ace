/* A layout says what records a file holds and what their fields may be. docs/layouts.md has its YAML. */
#pragma once

#include "format/codes/codes.h"
#include "format/time/date.h"

/* What a value is, and so how it looks once it has been read. */
typedef enum {
    KIND_TEXT,   /* Printable UTF-8. In upper case if the field has `values` or a table. */
    KIND_CODE,   /* Letters and digits, in upper case. */
    KIND_DIGITS, /* Exactly `width` digits. */
    KIND_WHOLE,  /* Digits. */
    KIND_NUMBER, /* Digits with at most one point, as written: 42.45, 118.0, .5 or 5. */
    KIND_DATE,   /* ISO 8601, as date_format gives it. */
} FieldKind;

/* What is_plain goes by. Zeroed, it finds nothing plain. */
typedef struct {
    bool blank;
    unsigned barred; /* Classes of character. */
    size_t shortest, longest;
    const CodeTable *table;
} PlainForm;

typedef struct {
    PlainForm plain;
    const char *name;
    FieldKind kind;
    size_t width; /* 0 for no limit. */
    size_t min_length;
    bool required;
    bool omittable;          /* A delimited record may end before it, and a sheet may lack its column. */
    bool amount;             /* It adds up, so one merged cell cannot give it to several rows. */
    Str fallback;            /* Stands in for a blank. */
    Str blank;               /* What stands for no value, such as ?. */
    Str drop;                /* Characters that are left out before the value is checked. */
    const CodeTable *listed; /* If set, the only values allowed. */
    Strs values;             /* The same, in the layout's order. */
    const CodeTable *table;
    bool lenient; /* A miss only warns: the layout says so, or the table is partial. */
    bool mod7;    /* Warns unless the last digit is the others modulo 7. */
    bool bounded; /* Whether any of the next three is set. */
    Str min, max, above;
} LayoutField;

typedef struct {
    const char *name; /* "MAN"; empty for the one type of a plain sheet. */
    size_t index;     /* Its place among the layout's types. */
    const LayoutField *fields;
    size_t n_fields;
    size_t n_needed; /* How many of them a delimited record must have. */
    size_t width;    /* Of a fixed record; 0 if a field has no width, so that there is no fixed form. */
    Ints any_of;     /* Fields of which at least one must have a value. */
} RecordType;

typedef enum { WIDTHS_BYTES, WIDTHS_CHARACTERS } Widths;

/* For a FIELD_CHOICE. */
extern const char *const date_order_names[], *const widths_names[];

typedef struct SheetMap SheetMap;

typedef struct {
    const char *name; /* As it was asked for. */
    const RecordType *types;
    size_t n_types;
    /* What every type's fields start with: the record's type, then its key. A plain sheet has none. */
    const LayoutField *common;
    size_t n_common;
    DateOrder date_order;
    Widths widths;
    const SheetMap *sheet; /* Set if files have a header row. */
} Layout;

/* Loads a built-in layout by its name, or else a file. `from` is the setting that names it, or NULL: a
 * relative path starts from that setting's file. A fault is ERROR_SETUP, with the file and the line. */
const Layout *layout_load(const char *name, const Node *from, const CodeTables *tables, Arena *arena,
                          GError **error);

/* The same for a layout that has been read already. */
const Layout *layout_from_yaml(const char *name, const Node *root, const CodeTables *tables, Arena *arena,
                               GError **error);

/* For messages: "MAN, PRT or GDS". */
const char *layout_type_names(const Layout *layout, Arena *arena);

/* Compares without case. NULL if there is none. */
const RecordType *layout_find_type(const Layout *layout, Str name);

/* The field's place among a record's values, or -1. */
int record_type_find_field(const RecordType *type, const char *name);
