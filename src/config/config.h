/* A hub's configuration, once it has been read and checked. */
#pragma once

#include "base/log.h"
#include "config/setup.h"
#include "engine/flow.h"
#include "format/records/reading.h"

typedef enum { ROLE_FROM, ROLE_TO, ROLE_REPORT_TO, N_ROLES } Role;

/* As the configuration and the store spell them. */
extern const char *const role_names[];

typedef struct Endpoint {
    const Flow *flow;
    const Side *side;
    const Node *written;
    Role role;
    const char *url;       /* As much of it as may be shown, which is never a secret. */
    const char *location;  /* The whole URL, or a folder's absolute path. */
    const char *identity;  /* What the store knows the whole URL by. */
    const char *url_file;  /* The file that holds it; or NULL. */
    const char *topic;     /* What stands for {topic} in those two, if that was written; or NULL. */
    const char *receivers; /* Of a destination, as its connector tells; or empty. */
    Plugin plugin;
    SharedSetup *shared;
    int64_t poll, settle, max_backoff;
    bool fallback; /* What no side takes counts as sent once this one has it. */

    const char *digest;  /* See config/digest.h. */
    const char *secrets; /* A digest of the files that its options name. It is never stored. */
    _Atomic int64_t id;  /* Set by hub_enrol. */
} Endpoint;

typedef LIST_OF(Endpoint *) Endpoints;

static inline bool endpoint_is_local(const Endpoint *endpoint)
{
    return endpoint->location[0] == '/';
}

static inline bool endpoint_only_replies(const Endpoint *endpoint)
{
    const Destination *destination = endpoint->plugin.destination;
    return destination->only_replies && destination->only_replies(endpoint->shared->setup.options);
}

static inline bool endpoint_stages_by_name(const Endpoint *endpoint)
{
    const Destination *destination = endpoint->plugin.destination;
    return destination->stages_by_name && destination->stages_by_name(endpoint->shared->setup.options);
}

static inline bool endpoint_would_take(const Endpoint *source, const char *name)
{
    const FileSource *files = source->plugin.file_source;
    return files && files->would_take && files->would_take(source->shared->setup.options, name);
}

/* A flow that gets another's outputs as its arrivals. It has no deliveries, and so is no Endpoint. */
typedef struct {
    const char *name;
    const Flow *flow; /* NULL in a preview, which feeds nothing. */
    const Node *written;

    /* One of these is set: the side whose `to` names it, or the setting that does, such as `loads_to`. */
    const Side *side;
    const Field *setting;

    const char *topic; /* As an Endpoint has these two. */
    bool fallback;
} Feed;

typedef LIST_OF(Feed *) Feeds;

#define FEED_PREFIX "flow:"

#define SENDS_ALL (~0U)

struct Side {
    Flow *flow;
    const char *partner; /* NULL for the own side and the default one. */
    const char *title;   /* That partner's; or NULL. */
    const Node *written; /* Its part of the configuration, and behind that its flow's settings. */
    const void *settings;
    const char *settings_digest; /* See config/digest.h. */
    int64_t max_file;
    Endpoints endpoints[N_ROLES];
    Feeds feeds;                      /* The rest of its `to`. */
    const struct Expectation *expect; /* Or NULL. */

    unsigned sends; /* A bit for each of its kind's `inputs.kinds`. */
    bool states_sends, may_change_all;
    const struct Takes *takes; /* Or NULL. */
};

struct Flow {
    const char *name;
    const FlowKind *kind;
    const Node *written; /* Its part of the configuration. */
    FlowRuntime *runtime;

    Side own, unlisted;
    LIST_OF(Side *) sides;              /* The partners', by name without case. */
    Sides takers;                       /* Those of them that have `takes`. */
    LIST_OF(const void *) all_settings; /* Those of all sides, each once. */
    Endpoints endpoints[N_ROLES];       /* Those of all sides. */
    Feeds feeds;                        /* Those of all sides and settings. */
    size_t chain_length;                /* How many flows its data may pass, with itself. */

    const char *digest; /* See config/digest.h. */
    bool is_current;    /* The store's current configuration has it too. Set by hub_enrol and hub_attend. */
};

/* The hub's own flow has no name and no kind. Its `to` is where alerts go. */
static inline bool flow_is_own(const Flow *flow)
{
    return !flow->kind;
}

static inline const char *flow_label(const Flow *flow)
{
    return flow_is_own(flow) ? "alerts" : flow->name;
}

/* Whether any side has a `to`. */
bool flow_has_destination(const Flow *flow);

/* How it reads partners' records; NULL for a flow that has no layout. */
const Reading *flow_reading(const Flow *flow);

/* As flow_reading, for the settings of one of its sides. */
const Reading *flow_reading_in(const Flow *flow, const void *settings);

/* The side by whose settings an arrival is read. Another flow's output is ours, whoever owns it. */
static inline const Side *flow_reading_side(const Flow *flow, const ArrivalOrigin *origin)
{
    return flow_side(flow, origin->sender == SENDER_FLOW ? NULL : origin->partner);
}

static inline Work flow_work(const Flow *flow, Tx *tx)
{
    return (Work){flow, flow->name, flow->own.settings, tx, tx_arena(tx), g_get_real_time()};
}

typedef struct {
    const char *cert, *key;
} Tls;

typedef struct {
    const Node *to;
    int64_t failing_for, pace, min_free;
} Alerting;

/* One writes, one holds the claims, and the rest read: at least one each for quick reads, jobs and the
 * console. */
enum { LEAST_STORE_CONNECTIONS = 5, MOST_STORE_CONNECTIONS = 1000 };

typedef struct {
    const char *name;
    const char *title; /* Or NULL. */
    const Node *written;
    const Node *flows; /* A map with its side of each; or NULL. */
} Partner;

/* A flow that could not be read. */
typedef struct {
    const char *name, *fault;
} BrokenFlow;

typedef struct {
    const char *file;
    const char *store;
    const char *listen; /* NULL for no HTTP server. */
    LIST_OF(Flow *) flows;
    LIST_OF(Partner) partners;  /* By name without case. */
    LIST_OF(BrokenFlow) broken; /* Not among `flows`. Only a partial configuration has any. */
    const char *fault; /* In an included file or a partner, so that no flow is known to be whole; or NULL. */
    const FlowKind *const *kinds; /* All that the program has, since each may own tables. */
    const Tls *tls;               /* NULL for plain HTTP. */
    const char *public_url;       /* Where people reach it through a proxy; or NULL. */
    Flow own;
    Alerting alerts;
    LogFormat log;
    int64_t retention;
    int64_t store_connections;
    int64_t read_timeout; /* For what the console or the API asks of the store. */
    const char *digest;
} Config;

/* The largest that any side of any flow takes. */
int64_t config_max_file(const Config *config);

/* NULL if there is none. */
const Flow *config_flow(const Config *config, const char *name);

/* As config_flow, but it fails with the flow's fault, or with a message that suggests the nearest name. */
const Flow *config_need_flow(const Config *config, const char *name, GError **error);

/* Why a flow was left out of a partial configuration; NULL if it was not. With a `fault`, any name was. */
const char *config_fault(const Config *config, const char *name);

/* Fails as config_need_flow does, unless the file names such a flow, sound or broken. */
bool config_check_flow_name(const Config *config, const char *name, GError **error);

/* NULL if the file does not list it. */
const Partner *config_partner(const Config *config, const char *name);

/* Fails unless the file lists this partner, with a message that suggests the nearest name. */
bool config_check_partner(const Config *config, const char *name, GError **error);

/* That failure, for a file that lists these `names`, which end with NULL. */
bool config_fail_unlisted(const char *file, const char *name, const char *const *names, GError **error);

static inline bool config_is_whole(const Config *config)
{
    return !config->fault && config->broken.n == 0;
}

/* Fails for a partial configuration, with its first fault. */
bool config_check_whole(const Config *config, GError **error);

typedef LIST_OF(const Flow *) Flows;

Flows config_flows_of_kind(const Config *config, const FlowKind *kind, Arena *arena);

/* The flow of a kind that a command means: the one with this name, or with NULL the only one. */
const Flow *config_flow_of_kind(const Config *config, const char *name, const FlowKind *kind, GError **error);
