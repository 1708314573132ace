/* FTP: plain, with TLS from the start (ftps), or after AUTH TLS (ftpes). */
#pragma once

#include "engine/connector.h"

extern const FileSource ftp_source;
extern const Destination ftp_destination;
