/* A list of settings, written once. It drives reading them from YAML and from flags, and `--help`. */
#pragma once

#include "base/yaml.h"

#include <stddef.h>

typedef enum {
    FIELD_TEXT,     /* const char *; NULL when not given */
    FIELD_PATH,     /* const char *, resolved from the folder of the file that names it */
    FIELD_BOOL,     /* bool; as a flag it needs no value */
    FIELD_INT,      /* int64_t, 0 or more */
    FIELD_SIZE,     /* int64_t bytes: 512, 64KB, 256MB, 1GB */
    FIELD_DURATION, /* int64_t microseconds: 0s, 250ms, 5m, 2h, 90d */
    FIELD_CHOICE,   /* int or enum: the index of the text in `choices` */
    FIELD_LIST,     /* Strs, each a C string too; a scalar is split at its commas */
    FIELD_NODE,     /* const Node *, left to `finish`; NULL when not given */
    FIELD_GROUP,    /* a struct of shape `group`, whose fields stand beside this shape's own */
} FieldType;

typedef struct Shape Shape;

typedef struct {
    const char *name;
    size_t offset;
    FieldType type;
    bool required;
    bool repeats;     /* For a FIELD_LIST: as a flag it is given once for each item. */
    bool is_live;     /* For a FIELD_PATH: the file is data that changes while a hub runs. */
    bool is_distinct; /* For a flow's FIELD_TEXT: no two flows of its kind may share it, whatever the case. */
    const char
        *names_flow_of; /* For a flow's FIELD_TEXT: it names a flow of this kind, to which outputs may go. */
    bool per_side;      /* For a flow's setting: a partner's side may have its own. */
    bool tells_apart;   /* For a source's option: two sides may share a place if they differ in it. */
    bool is_read_by_entry; /* For a FIELD_NODE: a variable that is not set spoils only the entry that has it.
                            */
    const char *const *placeholders; /* For an endpoint's option: those that it may have, such as "{name}". */
    const char *help;
    const char *fallback; /* The default, as a user would write it. */
    const char *const *choices;
    const Shape *group;
} Field;

/* FIELD(AirSettings, quiet, FIELD_DURATION, .fallback = "5s", .help = "...") */
#define FIELD(Struct, member, field_type, ...)                                                               \
    {                                                                                                        \
        .name = #member, .type = (field_type), .offset = offsetof(Struct, member), __VA_ARGS__               \
    }

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

struct Shape {
    size_t size;
    const Field *fields; /* Ends with {0}. */
    /* Optional. Runs once the fields are read, to check them together and to load what they name. */
    bool (*finish)(void *value, const Node *map, Arena *arena, GError **error);
};

/* A shape in one expression: SHAPE(Flags, FIELD(Flags, json, FIELD_BOOL), ...) */
#define SHAPE(Struct, ...) (&(const Shape){sizeof(Struct), (const Field[]){__VA_ARGS__, {0}}})

/* Reads a map into a new struct. An unknown key is an error that suggests the nearest known one. */
void *shape_read(const Shape *shape, const Node *map, Arena *arena, GError **error);

/* The two halves of shape_read, for a map that several shapes share. `shapes` ends with NULL. */
bool shape_check_keys(const Shape *const *shapes, const Node *map, GError **error);
void *shape_fill(const Shape *shape, const Node *map, Arena *arena, GError **error);

/* Adds the shape's fields to `fields`, with each group's in its place. */
void shape_list_fields(const Shape *shape, GPtrArray *fields);

/* The member of `value` that is a group of this shape, at any depth; or NULL. */
const void *shape_find_group(const Shape *shape, const void *value, const Shape *group);

/* -1 if it is none of them, or NULL. */
int choice_index(const char *const *choices, const char *text);

/* Such as `"b", "c" or "d"`, without the quotes. */
const char *choices_text(const char *const *choices, Arena *arena);
