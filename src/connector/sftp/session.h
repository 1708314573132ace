/* A connection to an SFTP server: whom it trusts, how it signs in, and how long it waits. */
#pragma once

#include "connector/files/remote.h"

#include <libssh/libssh.h>
#include <libssh/sftp.h>

typedef struct {
    RemoteOptions remote;
    const char *key_file, *known_hosts;
    bool old_algorithms;
} SftpOptions;

typedef struct {
    Remote remote;
    ssh_session ssh; /* These three are NULL while there is no connection. */
    sftp_session sftp;
    ssh_event event;
    int timer;        /* It ticks while libssh waits. */
    int64_t asked_at; /* When the latest request began, on the steady clock. */
    bool broken, timed_out;
} Sftp;

bool session_connect(Remote *remote, GError **error);
void session_close(Sftp *self);

/* Call before each request: it starts the time-out afresh. Returns the session to send it on. */
sftp_session session_begin(Sftp *self);

/* Says why the last request failed, with the codes of a RemoteProtocol, and returns false. */
bool session_fail(Sftp *self, const char *what, const char *path, GError **error);
