#include "app/service.h"

#include "app/registry.h"
#include "base/log.h"
#include "config/load.h"
#include "engine/schedule/node.h"

/* One reading of the configuration. */
typedef struct {
    Arena *arena; /* It owns the rest. */
    Hub *hub;
} Edition;

static Hub *read_edition(Service *service, GError **error)
{
    Call call = *service->call;
    call.arena = arena_new();
    Edition *edition = arena_make(call.arena, Edition, 1);
    edition->arena = call.arena;
    g_queue_push_tail(&service->editions, edition);
    if (!service->hub)
        return edition->hub = call_hub(&call, error);

    const Config *config = config_load(PROGRAM_REGISTRY, call.config, call.arena, error);
    if (config)
        edition->hub = arena_own(call.arena, hub_new_after(config, service->hub), (GDestroyNotify)hub_free);
    return edition->hub;
}

static void adopt(Service *service, Hub *hub)
{
    service->hub = hub;
    log_set_format(hub->config->log);
}

bool service_open(Service *service, GError **error)
{
    Hub *hub = read_edition(service, error);
    if (hub)
        adopt(service, hub);
    return hub != NULL;
}

static bool check_changeable(const Config *old, const Config *new, GError **error)
{
    const char *fixed = NULL;
    if (!g_str_equal(old->store, new->store))
        fixed = "`store` cannot change";
    else if (old->store_connections != new->store_connections)
        fixed = "`store_connections` cannot change";
    else if (g_strcmp0(old->listen, new->listen) != 0)
        fixed = "`listen` cannot change";
    else if (!old->tls != !new->tls)
        fixed = "`tls` cannot be added or removed";
    return !fixed ||
           fail(error, ERROR_SETUP, "%s while the hub runs; restart it, or undo that change", fixed);
}

static bool reload(Service *service, GError **error)
{
    Hub *next = read_edition(service, error);
    if (!next || !check_changeable(service->hub->config, next->config, error) ||
        !config_check_files(next->config, error))
        return false;
    g_autoptr(Credentials) credentials = NULL;
    if (next->config->tls && !(credentials = credentials_read(next->config->tls, error)))
        return false;
    if (!hub_succeed(next, service->hub, error))
        return false;
    adopt(service, next);
    workers_update(service->workers, next);
    if (service->server)
        server_renew(service->server, next, g_steal_pointer(&credentials));
    return true;
}

bool service_reload(Service *service, GError **error)
{
    Runtime *runtime = service->hub->runtime;
    GError *refusal = NULL;
    g_autofree char *alert = NULL;
    if (!reload(service, &refusal))
        alert = g_strdup_printf("The node %s refused a reload, and keeps its old configuration: %s",
                                node_name(runtime), refusal->message);
    node_set_alert(runtime, NODE_ALERT_RELOAD, alert);
    service_tend(service);
    return !refusal || fail_with(error, refusal);
}

void service_tend(Service *service)
{
    if (hub_attend(service->hub))
        workers_update(service->workers, service->hub);

    for (guint n = service->editions.length; n > 0; n--) {
        Edition *edition = g_queue_pop_head(&service->editions);
        if (edition->hub && (edition->hub == service->hub || edition->hub->n_users > 0))
            g_queue_push_tail(&service->editions, edition);
        else
            arena_free(edition->arena);
    }
}

void service_clear(Service *service)
{
    for (Edition *edition; (edition = g_queue_pop_head(&service->editions));)
        arena_free(edition->arena);
}
