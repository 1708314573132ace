/* What a ledger's facts are about: sites, vessels, their calls, and the OTTs. Times are UTC, in seconds. */
#pragma once

#include "base/fold.h"
#include "flow/ocean/rules/reports.h"
#include "flow/ocean/rules/rules.h"
#include "flow/ocean/rules/trespass.h"
#include "format/time/zone.h"

/* There is one for each text, so two are equal only as pointers. */
struct Name {
    Str text; /* A C string too. */
    uint64_t hash;
};

struct Site {
    const Name *name, *pool;
    Zone *zone;
    bool is_terminal;
};

typedef struct {
    int64_t from, to;
} Span;

/* Of a leg. */
typedef enum { ORIGIN, DESTINATION } End;

typedef struct PortCall PortCall;
typedef struct Ott Ott;
typedef LIST_OF(PortCall *) Calls;
typedef LIST_OF(Ott *) Otts;

typedef struct {
    const Name *name;
    size_t number; /* Its place among the world's. */
    Calls calls;   /* By planned arrival. */
    int64_t last_stay;
    LIST_OF(Lane *) lanes;
    Otts otts;
} Vessel;

/* A vessel in a pool. */
struct Lane {
    Vessel *vessel;
    const Name *pool;
    size_t number; /* Among the vessel's. */
    Calls calls;   /* By planned arrival. */
    int64_t reach; /* No time of a call is further than this from its planned arrival. */
};

struct PortCall {
    const Name *id;
    const Str *values; /* Its fact's. */
    const char *owner; /* A partner; or NULL. */
    Site *site;
    Vessel *vessel;
    Span planned, actual;
    bool has_actual, omitted;
    const Name *voyages[2]; /* As they are compared, by End: for loads, and for discharges. */
    PortCall *visit;        /* The first of the vessel's consecutive calls in this pool. */
    Otts planned_otts;      /* On a visit's first call: all that start in the visit, by id. */
    Otts auto_otts;
};

typedef struct {
    Ott *ott;
    const Name *type;
    int64_t suggested, approved; /* -1 if blank. */
    int64_t loaded, discharged;
    int64_t sealed_loaded, sealed_discharged; /* Parts of those. */
    int64_t older_loaded,
        older_discharged; /* Parts of the sealed, which are stored under an older ISO code. */
    bool cancelled;
    const Fact *plan; /* NULL if nobody planned it. */
    size_t order;     /* Of that among all plans. */
} Line;

/* What a line is filled to; -1 if nobody planned it. */
static inline int64_t line_planned(const Line *line)
{
    return line->approved >= 0 ? line->approved : line->suggested;
}

struct Ott {
    Str id, call_id;
    bool is_auto, mismatched;
    const Name *operator_;
    Vessel *vessel;
    Site *origin, *destination; /* The second is NULL for boxes afloat. */
    const PortCall *calls[2];   /* The second is for an auto OTT alone. */
    int64_t load_time;
    LIST_OF(Line *) lines;
};

typedef enum { ALIAS_VESSEL, ALIAS_SITE, ALIAS_OPERATOR, ALIAS_TYPE, N_ALIAS_KINDS } AliasKind;

/* The sites as they were until facts came that changed them, when `seal` was the hub's seal. */
typedef struct {
    int64_t seal;
    GHashTable *aliases, *zones; /* By Name. */
} NameTables;

typedef struct {
    const OceanRules *rules;
    Arena *arena;
    GHashTable *names, *codes, *zones; /* By text. `codes` has what each folds to. */
    GHashTable *aliases[N_ALIAS_KINDS], *sites, *vessels_by_name, *calls; /* By Name. */
    GHashTable *lanes;
    GHashTable *otts; /* By id: those that are planned or sealed. */
    LIST_OF(Vessel *) vessels;
    Reports reports;
    bool has_partners; /* Some move came from one. */
    Trespasses trespasses;
    LIST_OF(NameTables) gazetteers; /* Oldest first. */
    size_t n_plans;
    bool all_plain; /* No name needs quotes in CSV. */
    GString *text;
} World;

/* Also fills in the ledger's wheres and goods. */
World *world_new(const OceanRules *rules, const Ledger *ledger, int64_t seal, Arena *arena);

/* These are for one thread. Each makes what it does not find. */

const Name *world_name(World *world, Str text);

/* The same in upper case; and then by any alias. */
const Name *world_code(World *world, Str text);
const Name *world_alias(World *world, AliasKind kind, Str text);

Site *world_site(World *world, Str text);
Vessel *world_vessel(World *world, Str text);
Lane *world_lane(World *world, Vessel *vessel, const Name *pool);

/* Without case, spaces or leading zeros. NULL if nothing is left. */
const Name *world_voyage(World *world, Str text);

MovePlace world_where(World *world, Str site, Str vessel, Str voyage);
void world_describe_goods(World *world, MoveDetails *goods, Str type, Str operator_, Str condition,
                          Str booking);

/* A date alone is all of its local day. */
Span site_span(const Site *site, Moment moment);

/* Reads the ledger's calls. */
void schedule_load(World *world, const Ledger *ledger);

typedef LIST_OF(MoveDetails *) EventRows;

/* Gives the details of DCSA events their latest changes and their retractions. */
void events_load(World *world, const Ledger *ledger, const EventRows *rows);

/* former_zones.c */

/* Finds what the sites were before each recent change. The world must have its zones. */
void gazetteers_load(World *world, const Ledger *ledger, int64_t seal);

/* For the site that a move writes as `code`. NULL if it has always had its present zone. */
const FormerZone *former_zones_of(World *world, const Name *code, const Site *site);

int64_t former_zones_time(const MovePlace *where, int64_t local);

/* The UTC time of a move. No change of a zone takes it across a seal. */
static inline int64_t where_time(const MovePlace *where, Moment moment)
{
    if (moment.is_utc)
        return moment.seconds;
    return where->former_zones ? former_zones_time(where, moment.seconds)
                               : zone_to_utc(where->site->zone, moment.seconds);
}
