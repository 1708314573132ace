/* HTTP. Each delivery is a POST, and a source is a GET that is polled. */
#pragma once

#include "engine/connector.h"

extern const FileSource http_source;
extern const Destination http_destination;
