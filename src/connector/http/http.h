/* HTTP as a destination: each delivery is a POST. */
#pragma once

#include "engine/connector.h"

extern const Connector http_connector;
