/* An FTP connection, which libcurl keeps and makes again. Its working folder is always the sign-in folder. */
#pragma once

#include "connector/easy.h"
#include "connector/files/remote.h"

typedef struct {
    Remote remote;
    Easy easy;
    CURLM *multi; /* It holds the connection. */
    char *password;
    bool has_mlst; /* It comes with MLSD. */

    /* Of the last request. */
    GString *replies; /* Every line. */
    GString *reply;   /* The line that ended the last reply. */
    int code;         /* Its number. */
} Ftp;

/* What is to be done with `path`. Without a sink or a parcel, no file moves. */
typedef struct {
    const char *what; /* For a message: the server would not `what` the path. */
    const char *path;
    bool enters;      /* The path is a folder, which must exist. */
    const char *verb; /* The command that gives its listing. */
    Sink *sink;
    void *user;
    Parcel *parcel;
} FtpRequest;

/* Sets up all but `remote`, which must be ready. It reaches no server. */
void ftp_prepare(Ftp *self);
void ftp_clear(Ftp *self);

bool ftp_request(Ftp *self, const FtpRequest *request, GError **error);

/* Sends `verb`, with `path` unless that is NULL. Any reply is a success, and the caller judges `code`. */
bool ftp_ask(Ftp *self, const char *verb, const char *path, GError **error);

/* Whether the last reply's words have a match for a regular expression, in either case. */
bool ftp_said(const Ftp *self, const char *pattern);

/* Whether the last reply was that there is no such command, or that the user may not use it. */
bool ftp_was_denied(const Ftp *self);

/* Fails with the last reply. */
bool ftp_refused(const Ftp *self, const char *what, const char *path, GError **error);

/* Whether the last reply says that the server has no such command. */
bool ftp_lacks_command(const Ftp *self);
