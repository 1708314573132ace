/* FTP: plain, with TLS from the start (ftps), or after AUTH TLS (ftpes). */
#pragma once

#include "engine/connector.h"

extern const Connector ftp_connector;
