#include "app/service.h"

#include "base/log.h"
#include "config/load.h"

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
    *edition = (Edition){call.arena, call_hub(&call, error)};
    g_queue_push_tail(&service->editions, edition);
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
    else if (g_strcmp0(old->listen, new->listen) != 0)
        fixed = "`listen` cannot change";
    else if (!old->tls != !new->tls)
        fixed = "`tls` cannot be added or removed";
    return !fixed ||
           fail(error, ERROR_SETUP, "%s while the hub runs; restart it, or undo that change", fixed);
}

/* The old workers end first, or they would go on using the endpoints that the new hub retires. */
static bool hand_over(Service *service, Hub *next, GError **error)
{
    crew_stop(service->crew);
    bool enrolled = hub_succeed(next, service->hub, error);
    if (enrolled)
        adopt(service, next);
    service->crew = crew_start(service->hub);
    return enrolled;
}

bool service_reload(Service *service, GError **error)
{
    Hub *next = read_edition(service, error);
    if (!next || !check_changeable(service->hub->config, next->config, error) ||
        !config_check_files(next->config, error))
        return false;
    g_autoptr(Credentials) credentials = NULL;
    if (next->config->tls && !(credentials = credentials_read(next->config->tls, error)))
        return false;
    if (!hand_over(service, next, error))
        return false;
    if (service->server)
        server_renew(service->server, next, g_steal_pointer(&credentials));
    return true;
}

void service_tidy(Service *service)
{
    for (guint n = service->editions.length; n > 0; n--) {
        Edition *edition = g_queue_pop_head(&service->editions);
        if (edition->hub && (edition->hub == service->hub || edition->hub->n_requests > 0))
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
