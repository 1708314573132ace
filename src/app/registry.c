#include "app/registry.h"

#include "api/api.h"
#include "app/commands.h"
#include "connector/folder/folder.h"
#include "connector/ftp/ftp.h"
#include "connector/http/http.h"
#include "connector/mail/mail.h"
#include "connector/sftp/sftp.h"
#include "connector/stomp/stomp.h"
#include "flow/air/air.h"
#include "flow/epod/epod.h"
#include "flow/ocean/ocean.h"
#include "flow/relay/relay.h"
#include "flow/route/route.h"
#include "flow/trips/trips.h"
#include "format/records/layout/commands.h"

const FlowKind *const flow_kinds[] = {&air_flow,   &route_flow, &trips_flow, &epod_flow,
                                      &ocean_flow, &relay_flow, NULL};

const Plugin connectors[] = {
    {.file_source = &folder_source},
    {.destination = &folder_destination},
    {.file_source = &ftp_source},
    {.destination = &ftp_destination},
    {.file_source = &sftp_source},
    {.destination = &sftp_destination},
    {.mail_source = &imap_source},
    {.destination = &smtp_destination},
    {.destination = &http_destination},
    {.file_source = &http_source},
    {.push_source = &stomp_source},
    {.destination = &stomp_destination},
    {0},
};

static const Route *const *const routes[] = {flow_routes,    trace_routes,  hospital_routes, delivery_routes,
                                             session_routes, access_routes, page_routes,     NULL};

const Route *const *all_routes(Arena *arena)
{
    LIST_OF(const Route *) all = {0};
    for (const Route *const *const *some = routes; *some; some++)
        for (const Route *const *route = *some; *route; route++)
            list_add(arena, &all, *route);
    for (const FlowKind *const *kind = flow_kinds; *kind; kind++)
        for (const Route *const *route = (*kind)->routes; route && *route; route++)
            list_add(arena, &all, *route);
    list_add(arena, &all, NULL);
    return all.items;
}

/* In the order of `--help`. */
static const Command *const commands[] = {
    &convert_command,
    &layout_show_command,
    &demo_command,
    &init_command,
    &check_command,
    &run_command,
    &serve_command,
    &status_command,
    &find_command,
    &hospital_list_command,
    &hospital_show_command,
    &hospital_retry_command,
    &hospital_edit_command,
    &hospital_discard_command,
    &hospital_give_command,
    &deliveries_list_command,
    &deliveries_discard_command,
    &deliveries_move_command,
    &pause_command,
    &resume_command,
    &backup_command,
    &restore_command,
    &user_add_command,
    &user_list_command,
    &user_passwd_command,
    &user_disable_command,
    &user_enable_command,
    &token_create_command,
    &token_list_command,
    &token_revoke_command,
    NULL,
};

Commands all_commands(Arena *arena)
{
    Commands all = {0};
    for (const FlowKind *const *kind = flow_kinds; *kind; kind++)
        for (const Command *const *command = (*kind)->commands; command && *command; command++)
            list_add(arena, &all, *command);
    for (const Command *const *command = commands; *command; command++)
        list_add(arena, &all, *command);
    return all;
}
