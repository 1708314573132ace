/* HTTP. Each delivery is a POST, and a source is a GET that is polled. */
#pragma once

#include "engine/connector.h"

extern const Connector http_connector, http_source_connector;
