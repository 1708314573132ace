/* Folders of this machine, or mounted on it. */
#pragma once

#include "engine/connector.h"

extern const FileSource folder_source;
extern const Destination folder_destination;
