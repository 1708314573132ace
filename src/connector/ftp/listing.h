/* What an FTP server tells of its files: by MLSD and MLST (RFC 3659) if it has them, and else by the older
 * commands. */
#pragma once

#include "connector/files/remote.h"

bool ftp_list(Remote *remote, const char *path, Arena *arena, RemoteEntries *entries, GError **error);
bool ftp_look(Remote *remote, const char *path, RemoteEntry *entry, GError **error);
