/* SFTP, by libssh. */
#pragma once

#include "engine/connector.h"

extern const FileSource sftp_source;
extern const Destination sftp_destination;
