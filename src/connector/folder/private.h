/* What a folder's source and destination share. */
#pragma once

#include "engine/connector.h"

/* Makes the endpoint's folder if it is missing, and `temp_dir` unless that is NULL. */
bool folder_ready(const ConnectorSetup *setup, const char *temp_dir, GError **error);

/* Fails with ERROR_AWAY unless this process may read the endpoint's folder, and if it `writes` change it. */
bool folder_check_rights(const ConnectorSetup *setup, bool writes, GError **error);

/* folder_sync, failing with ERROR_AWAY. */
bool folder_flush(const char *path, GError **error);

/* A rename that replaces nothing. Returns false with errno set. */
bool folder_rename_new(const char *from, const char *to);
