/* SFTP, by libssh. */
#pragma once

#include "engine/connector.h"

extern const Connector sftp_connector;
