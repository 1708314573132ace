#include "config/config.h"

const char *const role_names[] = {"from", "to", "report_to", NULL};

const Flow *config_flow(const Config *config, const char *name)
{
    for (size_t i = 0; i < config->flows.n; i++)
        if (g_str_equal(config->flows.items[i]->name, name))
            return config->flows.items[i];
    return NULL;
}

const char *config_fault(const Config *config, const char *name)
{
    for (size_t i = 0; i < config->broken.n; i++)
        if (g_str_equal(config->broken.items[i].name, name))
            return config->broken.items[i].fault;
    return config->fault;
}

static bool fail_broken(const Config *config, const char *name, GError **error)
{
    if (config->fault)
        return fail(error, ERROR_SETUP,
                    "this needs the configuration to be mended first, so nothing was done: %s",
                    config->fault);
    return fail(error, ERROR_SETUP, "this needs the flow %s to be mended first, so nothing was done: %s",
                name, config_fault(config, name));
}

bool config_check_whole(const Config *config, GError **error)
{
    return config_is_whole(config) ||
           fail_broken(config, config->fault ? NULL : config->broken.items[0].name, error);
}

bool config_check_flow_name(const Config *config, const char *name, GError **error)
{
    return config_fault(config, name) || config_need_flow(config, name, error);
}

const Flow *config_need_flow(const Config *config, const char *name, GError **error)
{
    const Flow *flow = config_flow(config, name);
    if (flow)
        return flow;
    if (config_fault(config, name)) {
        fail_broken(config, name, error);
        return NULL;
    }
    g_autofree const char **names = g_new0(const char *, config->flows.n + 1);
    for (size_t i = 0; i < config->flows.n; i++)
        names[i] = config->flows.items[i]->name;
    const char *nearest = str_nearest(name, names);
    if (nearest)
        fail(error, ERROR_SETUP, "%s has no flow \"%s\"; did you mean \"%s\"?", config->file, name, nearest);
    else
        fail(error, ERROR_SETUP, "%s has no flow \"%s\"", config->file, name);
    return NULL;
}

bool config_fail_unlisted(const char *file, const char *name, const char *const *names, GError **error)
{
    const char *nearest = str_nearest(name, names);
    if (nearest)
        return fail(error, ERROR_SETUP, "%s lists no partner \"%s\"; did you mean \"%s\"?", file, name,
                    nearest);
    return fail(error, ERROR_SETUP, "%s lists no partner \"%s\"", file, name);
}

const Partner *config_partner(const Config *config, const char *name)
{
    for (size_t i = 0; i < config->partners.n; i++)
        if (g_str_equal(config->partners.items[i].name, name))
            return &config->partners.items[i];
    return NULL;
}

bool config_check_partner(const Config *config, const char *name, GError **error)
{
    if (config_partner(config, name))
        return true;
    if (config->fault)
        return config_check_whole(config, error);
    g_autofree const char **names = g_new0(const char *, config->partners.n + 1);
    for (size_t i = 0; i < config->partners.n; i++)
        names[i] = config->partners.items[i].name;
    return config_fail_unlisted(config->file, name, names, error);
}

Flows config_flows_of_kind(const Config *config, const FlowKind *kind, Arena *arena)
{
    Flows flows = {0};
    for (size_t i = 0; i < config->flows.n; i++)
        if (config->flows.items[i]->kind == kind)
            list_add(arena, &flows, config->flows.items[i]);
    return flows;
}

const Flow *config_flow_of_kind(const Config *config, const char *name, const FlowKind *kind, GError **error)
{
    if (name && !config_need_flow(config, name, error))
        return NULL;
    const Flow *chosen = NULL;
    for (size_t i = 0; i < config->flows.n; i++) {
        const Flow *flow = config->flows.items[i];
        if (flow->kind != kind || (name && !g_str_equal(flow->name, name)))
            continue;
        if (chosen) {
            fail(error, ERROR_SETUP, "both \"%s\" and \"%s\" fit; choose one with --flow", chosen->name,
                 flow->name);
            return NULL;
        }
        chosen = flow;
    }
    if (!chosen)
        fail(error, ERROR_SETUP, "%s has no flow%s%s of kind %s", config->file, name ? " named " : "",
             name ? name : "", kind->name);
    return chosen;
}

bool flow_has_destination(const Flow *flow)
{
    for (size_t i = 0; i < flow->feeds.n; i++)
        if (flow->feeds.items[i]->side)
            return true;
    return flow->endpoints[ROLE_TO].n > 0;
}

const Reading *flow_reading_in(const Flow *flow, const void *settings)
{
    const Reading *reading = shape_find_group(flow->kind->settings, settings, &reading_shape);
    return reading && reading->layout ? reading : NULL;
}

const Reading *flow_reading(const Flow *flow)
{
    return flow_reading_in(flow, flow->own.settings);
}

int64_t config_max_file(const Config *config)
{
    int64_t max = 0;
    for (size_t i = 0; i < config->flows.n; i++) {
        const Side *side;
        for (unsigned s = 0; (side = flow_side_at(config->flows.items[i], s)); s++)
            max = MAX(max, side->max_file);
    }
    return max;
}
