/* serve and run. */
#include "app/commands.h"
#include "app/registry.h"
#include "base/log.h"
#include "engine/crew.h"
#include "http/server.h"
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

static bool told_to_stop(void)
{
    sigset_t signals = stop_signals();
    return sigtimedwait(&signals, NULL, &(struct timespec){.tv_sec = 1}) > 0;
}

static bool take_store(Hub *hub, GError **error)
{
    bool won = true;
    if (!db_url_is_shared(hub->config->store) && !db_claim(hub->db, "serve", &won, error))
        return false;
    if (!won)
        return fail(error, ERROR_SETUP, "another hub is serving %s; several nodes need PostgreSQL",
                    db_name(hub->db));
    return hub_enrol(hub, error);
}

/* Returns false, perhaps with no error, if the hub is not to start. */
static bool wait_for_store(Hub *hub, GError **error)
{
    for (bool said = false;; said = true) {
        g_autoptr(GError) failure = NULL;
        if (take_store(hub, &failure))
            return true;
        if (!error_is(failure, ERROR_STORE))
            return fail_with(error, g_steal_pointer(&failure));
        if (!said)
            log_event(LOG_WARNING, "%s; waiting for it", failure->message);
        if (told_to_stop())
            return false;
    }
}

static ExitStatus serve(const Call *call, GError **error)
{
    sigset_t signals = stop_signals();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);

    Hub *hub = call_hub(call, error);
    if (!hub)
        return EXIT_WRONG;
    /* A healthy store is ready before the first request can come. */
    g_autoptr(GError) failure = NULL;
    if (!take_store(hub, &failure) && !error_is(failure, ERROR_STORE)) {
        fail_with(error, g_steal_pointer(&failure));
        return EXIT_WRONG;
    }
    Server *server = hub->config->listen ? server_start(hub, all_routes(call->arena), error) : NULL;
    if (hub->config->listen && !server)
        return EXIT_WRONG;

    Crew *crew = hub->enrolled || wait_for_store(hub, error) ? crew_start(hub) : NULL;
    if (crew)
        log_event(LOG_NOTE, "serving %zu flow%s on %s", hub->config->flows.n,
                  plural((int64_t)hub->config->flows.n), db_name(hub->db));
    while (crew && !told_to_stop())
        if (!hub_attend(hub, NULL))
            committer_probe(hub->committer, NULL);

    /* A second signal ends the process at once, which loses nothing either. */
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    if (server)
        server_stop(server);
    if (crew) {
        crew_stop(crew);
        log_event(LOG_NOTE, "stopped");
    }
    return EXIT_FINE;
}

const Command serve_command = {
    .name = "serve",
    .summary = "Run the hub until it is stopped",
    .details = "SIGTERM or Ctrl-C finishes what is in hand. On PostgreSQL, start one on each node.",
    .example = "crossdock serve -c /etc/crossdock.yaml",
    .reads_config = true,
    .run = serve,
};

static ExitStatus run(const Call *call, GError **error)
{
    signal(SIGPIPE, SIG_IGN);
    log_set_level(LOG_WARNING);
    Hub *hub = call_hub(call, error);
    if (!hub || !hub_enrol(hub, error) || !crew_run_once(hub, error))
        return EXIT_WRONG;

    Tx *tx = db_begin(hub->db, TX_READ, call->arena);
    bool clear = status_is_clear(tx);
    if (!tell_report(tx, status_report(tx, hub->config), ((const JsonFlag *)call->flags)->json, print_status,
                     error))
        return EXIT_WRONG;
    return clear ? EXIT_FINE : EXIT_REFUSED;
}

const Command run_command = {
    .name = "run",
    .summary = "Take in, process and deliver all that can move now, then exit",
    .details =
        "It waits once for files to settle, and for no other timer. It then prints the status, and exits\n"
        "1 if anything is in the hospital, undelivered or could not be taken. It works beside `serve`.",
    .example = "cp manifest.txt in/air/ && crossdock run",
    .flags = &json_flag_shape,
    .reads_config = true,
    .run = run,
};
