#include "engine/connector.h"

const ListedSource *plugin_listed_source(const Plugin *plugin)
{
    if (plugin->file_source)
        return &plugin->file_source->listed;
    return plugin->mail_source ? &plugin->mail_source->listed : NULL;
}

const Connector *plugin_connector(const Plugin *plugin)
{
    const ListedSource *listed = plugin_listed_source(plugin);
    if (listed)
        return &listed->connector;
    if (plugin->push_source)
        return &plugin->push_source->connector;
    return plugin->destination ? &plugin->destination->connector : NULL;
}
