/* serve and run. */
#include "app/commands.h"
#include "app/registry.h"
#include "app/service.h"
#include "base/file.h"
#include "base/log.h"
#include "engine/schedule/node.h"
#include "engine/trace/stats.h"
#include "ops/status.h"

#include <signal.h>

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    return signals;
}

/* 0 or less if none comes within a second. */
static int next_signal(sigset_t signals)
{
    return sigtimedwait(&signals, NULL, &(struct timespec){.tv_sec = 1});
}

typedef struct {
    bool take_over;
    bool json; /* Of `run`. */
} Flags;

#define TAKE_OVER_FLAG                                                                                       \
    FIELD(Flags, take_over, FIELD_BOOL,                                                                      \
          .help = "Make this configuration current, even if other nodes have superseded it")

/* The claim on a store in a file lasts as long as the process. */
static bool take_store(Hub *hub, const Flags *flags, GError **error)
{
    StoreClaim serving = {.claims = hub->runtime->claims, .name = "serve"};
    if (db_url_is_shared(hub->config->store))
        return hub_enrol(hub, flags->take_over, error);
    if (!claim_try(&serving, error))
        return false;
    if (!claim_is_held(&serving))
        return fail(error, ERROR_SETUP, "another hub is serving %s; several nodes need PostgreSQL",
                    hub->runtime->store_name);
    return hub_enrol(hub, flags->take_over, error);
}

/* Returns false, perhaps with no error, if the hub is not to start. */
static bool wait_for_store(Hub *hub, const Flags *flags, GError **error)
{
    for (bool said = false;; said = true) {
        g_autoptr(GError) failure = NULL;
        if (take_store(hub, flags, &failure))
            return true;
        if (!error_is(failure, ERROR_STORE))
            return fail_with(error, g_steal_pointer(&failure));
        if (!said)
            log_event(LOG_WARNING, "%s; waiting for it", failure->message);
        if (next_signal(stop_signals()) > 0)
            return false;
    }
}

static void announce(const Hub *hub, const char *preface)
{
    log_event(LOG_NOTE, "%sserving %zu flow%s on %s", preface, hub->config->flows.n,
              plural((int64_t)hub->config->flows.n), hub->runtime->store_name);
}

static void reload(Service *service)
{
    g_autoptr(GError) error = NULL;
    if (service_reload(service, &error))
        announce(service->hub, "reloaded the configuration; ");
    else
        log_event(LOG_WARNING, "kept the old configuration: %s", error->message);
}

static void serve_until_stopped(Service *service, sigset_t signals)
{
    service_tend(service);
    announce(service->hub, "");
    for (int got; (got = next_signal(signals)) <= 0 || got == SIGHUP;) {
        if (got == SIGHUP)
            reload(service);
        else
            service_tend(service);
    }
}

static ExitStatus serve(const Call *call, GError **error)
{
    sigset_t stops = stop_signals(), signals = stops;
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    fd_raise_limit();

    g_auto(Service) service = {.call = call};
    if (!service_open(&service, error))
        return EXIT_WRONG;
    Hub *hub = service.hub;
    /* A healthy store is ready before the first request can come. */
    g_autoptr(GError) failure = NULL;
    if (!take_store(hub, call->flags, &failure) && !error_is(failure, ERROR_STORE)) {
        fail_with(error, g_steal_pointer(&failure));
        return EXIT_WRONG;
    }
    if (hub->config->listen && !(service.server = server_start(hub, all_routes(call->arena), error)))
        return EXIT_WRONG;
    if (hub->enrolled || wait_for_store(hub, call->flags, error)) {
        service.workers = workers_start(hub);
        serve_until_stopped(&service, signals);
    }

    /* A second signal ends the process at once, which loses nothing either. */
    pthread_sigmask(SIG_UNBLOCK, &stops, NULL);
    if (service.server)
        server_stop(service.server);
    if (service.workers) {
        workers_stop(service.workers);
        node_leave(service.hub->runtime);
        log_event(LOG_NOTE, "stopped");
    }
    return EXIT_FINE;
}

const Command serve_command = {
    .name = "serve",
    .summary = "Run the hub until it is stopped",
    .details = "SIGTERM or Ctrl-C finishes what is in hand. SIGHUP loads the configuration again.\n"
               "On PostgreSQL, start one on each node.",
    .example = "crossdock serve -c /etc/crossdock.yaml",
    .flags = SHAPE(Flags, TAKE_OVER_FLAG),
    .reads_config = true,
    .run = serve,
};

static ExitStatus run(const Call *call, GError **error)
{
    signal(SIGPIPE, SIG_IGN);
    fd_raise_limit();
    log_set_level(LOG_WARNING);
    Hub *hub = call_hub(call, error);
    if (!hub)
        return EXIT_WRONG;
    log_set_format(hub->config->log);
    const Flags *flags = call->flags;
    if (!hub_enrol(hub, flags->take_over, error))
        return EXIT_WRONG;
    if (hub->superseded)
        log_event(LOG_WARNING,
                  "a node that is up has superseded this configuration, so no work is done for %s; "
                  "use the current files, or --take-over",
                  hub->superseded);
    if (!workers_run_once(hub, error))
        return EXIT_WRONG;

    Tx *tx = hub_read(hub, READ_QUICK, call->arena);
    bool clear = stats_all_clear(tx);
    if (!print_report(tx, status_report(tx, hub->config), flags->json, print_status, error))
        return EXIT_WRONG;
    return clear && !hub->superseded ? EXIT_FINE : EXIT_REFUSED;
}

const Command run_command = {
    .name = "run",
    .summary = "Take in, process and deliver all that can move now, then exit",
    .details =
        "It waits once for files to settle, and for no other timer. It then prints the status, and exits\n"
        "1 if anything is in the hospital, undelivered or could not be taken. It works beside `serve`.",
    .example = "cp manifest.txt in/air/ && crossdock run",
    .flags = SHAPE(Flags, TAKE_OVER_FLAG, JSON_FLAG(Flags)),
    .reads_config = true,
    .run = run,
};
