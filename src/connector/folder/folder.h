/* Folders of this machine, or mounted on it. */
#pragma once

#include "engine/connector.h"

extern const Connector folder_connector;
