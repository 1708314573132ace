/* All the facts that one reconciliation goes by. Names in it are still as they were written, and times local.
 */
#pragma once

#include "flow/ocean/rules/fact.h"

/* What a sender could change when its facts came. The store has these numbers. */
typedef enum {
    RIGHTS_OWN,
    RIGHTS_ALL,
    RIGHTS_GIVEN, /* All, and an operator has given it the moves that the facts are about. */
} SenderRights;

/* Where facts came from: a file, or a part of one. */
typedef struct {
    const char *file;
    int64_t shift; /* From its facts' lines to the file's. */

    /* In a hub. */
    int64_t floor;         /* Legs from before this time had been sealed when it came. */
    const void *stored;    /* The hub's own. */
    int64_t since, serial; /* Where it stands among all that is stored: when it first came, and when last. */

    /* Who sent a move, a report or a retraction, and whose any other fact is. NULL for us and for nobody. */
    const char *partner;
    bool is_nobodys; /* Release 0.1.0 stored it, and its arrival named no partner. */
    SenderRights rights;
} FactSource;

static inline bool partners_are_equal(const char *a, const char *b)
{
    return a == b || g_strcmp0(a, b) == 0;
}

/* Whether its facts may change only their sender's own moves. */
static inline bool source_is_limited(const FactSource *source)
{
    return source->partner && source->rights == RIGHTS_OWN;
}

typedef struct Name Name;
typedef struct Site Site;
typedef struct Lane Lane;
typedef struct Report Report;
typedef struct FormerZone FormerZone;

/* Any but a move. Its values are C strings too. */
typedef struct {
    FactKind kind;
    const Str *values;
    const FactSource *source;
    int64_t line;
} Fact;

static inline int64_t fact_line(const Fact *fact)
{
    return fact->line + fact->source->shift;
}

/* Many moves share each of these two. What stands after `written` is filled in by world_new. */

typedef struct {
    const char *written; /* The site, the vessel and the voyage, with a tab after each. */
    Site *site;
    Lane *lane;
    const Name *voyage, *voyage_key; /* The second is NULL for one that is blank. */
    uint64_t hash;
    const FormerZone *former_zones; /* NULL unless the site has had another zone lately. */
} MovePlace;

typedef struct {
    const char *written; /* The fields from MOVE_TYPE on. */
    const FactSource *source;
    const char *owner; /* The partner whose move it is; or NULL. See owners.h. */
    const Name *type, *operator_, *condition, *booking;
    bool empty, cancelled;
    const Report *report;     /* NULL unless a COARRI message gave it. */
    const Name *event;        /* NULL unless it is a DCSA event. */
    const Fact *retraction;   /* Of that; or NULL. */
    int64_t changed_at;       /* 0 unless it is a change. */
    int64_t event_changed_at; /* That of its event's latest version. */
    uint64_t hash;

    /* For a delta. */
    const Name *delta, *arrival_voyage;
    int64_t units;
} MoveDetails;

/* In the order in which moves of one moment are taken. */
typedef enum { MOVE_NONE, DISCHARGE, GATE_OUT, GATE_IN, LOAD } MoveKind;

/* From a checked value of MOVE_KIND. */
MoveKind move_kind_of(Str word);

typedef struct {
    uint64_t container; /* Packed, so that it sorts as its text does. 0 for a delta. */
    const MovePlace *where;
    const MoveDetails *goods;
    uint32_t time, line;
    uint32_t vessel; /* Its number, once the world is known. */
    uint8_t kind;    /* A MoveKind. */
    union {
        uint8_t fault;    /* A MoveFault, for a move of a leg. */
        uint8_t omission; /* An Omission, for one that is left out. */
    };
    bool is_utc, whole_day;
} Move;

uint64_t container_pack(Str number);
Str container_unpack(uint64_t packed, char buffer[static MAX_CONTAINER]);

static inline int64_t move_line(const Move *move)
{
    return move->line + move->goods->source->shift;
}

/* A run of facts. One thread writes in it. */
typedef struct {
    Arena *arena;
    FactSource *source;
    GArray *moves;
    LIST_OF(Fact) facts;
    LIST_OF(MovePlace *) wheres;
    LIST_OF(MoveDetails *) goods;
    GHashTable *known_wheres, *known_goods;
    GString *key;
} FactBatch;

/* It ends with `arena`. */
FactBatch *fact_batch_new(Arena *arena);

/* Starts on facts from there, and gives its copy. */
FactSource *fact_batch_begin(FactBatch *batch, FactSource source);

void fact_batch_add(FactBatch *batch, FactKind kind, const Str *values, size_t n, int64_t line);

/* For a function that qsort is given. */
#define RETURN_UNLESS_EQUAL(a, b)                                                                            \
    if ((a) != (b))                                                                                          \
    return (a) < (b) ? -1 : 1

/* Of facts with one key, the last stands. */
typedef LIST_OF(FactBatch *) Ledger;

#define EACH_FACT(fact, ledger, its_kind)                                                                    \
    for (FactBatch *const *batch_ = (ledger)->items; batch_ < (ledger)->items + (ledger)->n; batch_++)       \
        for (const Fact *(fact) = (*batch_)->facts.items;                                                    \
             (fact) && (fact) < (*batch_)->facts.items + (*batch_)->facts.n; (fact)++)                       \
            if ((fact)->kind == (its_kind))
