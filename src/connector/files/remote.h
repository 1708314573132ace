/* A folder on another machine, as a source and as a destination. A protocol gives a few operations on files,
 * and this makes a connector of them. */
#pragma once

#include "connector/access.h"
#include "connector/files/rules.h"

/* The start of each protocol's options. Only the members of the endpoint's role are read. */
typedef struct {
    Access access;
    TakeOptions taking;
    enum { UPLOAD_STAGED, UPLOAD_DIRECT } upload;
    const char *temp_dir, *temp_suffix;
    IfExists exists;
} RemoteOptions;

extern const Shape remote_source_shape, remote_destination_shape;

typedef enum {
    ENTRY_ABSENT,
    ENTRY_FILE,
    ENTRY_OTHER,
    ENTRY_UNKNOWN, /* A listing gave only its name. */
} RemoteEntryKind;

typedef struct {
    const char *name; /* Only in a listing. */
    RemoteEntryKind kind;
    int64_t size, time; /* In seconds since 1970. */
    bool seems_file;    /* To a listing that leaves its kind unknown. */
} RemoteEntry;

typedef LIST_OF(RemoteEntry) RemoteEntries;

enum { MAX_ENTRIES = 1000 * 1000 };

/* Where a source moves what it has taken. */
#define DONE_FOLDER "done"

typedef struct Remote Remote;

/* A path is absolute, or starts from the sign-in folder. An operation fails with ERROR_PASSING when the
 * server says no, with ERROR_REFUSED when the name is to blame, and with ERROR_AWAY when there is no answer:
 * then it may have taken place. */
typedef struct {
    /* The folder that a URL's decoded path stands for. */
    const char *(*folder_of)(const char *url_path);
    /* Signs in, unless the connection from last time still stands. */
    bool (*connect)(Remote *self, GError **error);

    bool (*find_folder)(Remote *self, const char *path, GError **error);
    bool (*make_folder)(Remote *self, const char *path, GError **error);
    bool (*list)(Remote *self, const char *path, Arena *arena, RemoteEntries *entries, GError **error);
    bool (*look)(Remote *self, const char *path, RemoteEntry *entry, GError **error);
    bool (*get)(Remote *self, const char *path, Sink *sink, void *user, GError **error);
    /* With `shared`, another node may be writing the same bytes there, so it is best not emptied first. */
    bool (*put)(Remote *self, const char *path, Parcel *parcel, bool shared, GError **error);
    /* Some servers replace what is at `to`, and others refuse. */
    bool (*rename)(Remote *self, const char *from, const char *to, GError **error);
    bool (*delete)(Remote *self, const char *path, GError **error);

    /* Whether the last answer was that the user may not do that, or that the server cannot. */
    bool (*was_denied)(Remote *self);
} RemoteProtocol;

/* The start of each protocol's own struct. */
struct Remote {
    const RemoteProtocol *protocol;
    const ConnectorSetup *setup;
    const RemoteOptions *options;
    Arena *arena; /* Lasts as long as this. */
    GUri *uri;
    const char *folder, *base, *temp_dir; /* As paths on the server. */
    bool folders_found;                   /* And nothing has failed since. */
    bool removes_fetched;                 /* A download has made its file go, and none has stayed since. */
    bool must_finish;                     /* To give up the operation in hand could lose or repeat a file. */
};

void *remote_new(size_t size, const RemoteProtocol *protocol, const ConnectorSetup *setup);
void remote_free(Remote *self);

/* For access_yields_to_stop. */
static inline const ConnectorSetup *remote_stoppable(const Remote *self)
{
    return self->must_finish ? NULL : self->setup;
}

/* Connects, and finds the endpoint's folders. Fails with ERROR_AWAY. */
bool remote_begin(Remote *self, GError **error);

/* Finds a folder, or else makes it. */
bool remote_need_folder(Remote *self, const char *path, GError **error);

/* For a protocol: fails with the server's own words for why it would not do `what` to `path`. */
bool remote_refusal(GError **error, ErrorCode code, const char *what, const char *path, Str words);
bool remote_cut_short(const char *what, GError **error);
bool remote_too_many_entries(const char *path, GError **error);

/* Adds to a server's refusal the setting that may get round it. Returns false. */
bool remote_advise(GError **error, const char *advice);

#define IF_NO_DOT_FILES "If it forbids dot files, set `temp_suffix: .part`"
#define IF_NO_LOOKS "If it shows no files, set `upload: direct`"
#define IF_NO_RENAMES "If it forbids renames, set `upload: direct`"

/* Makes the server's no to one operation the trouble of the whole endpoint. Returns false. */
bool remote_away(Remote *self, GError **error);

/* One URL is another folder for each user who signs in. */
const char *remote_receivers(const void *options, Arena *arena);

bool remote_check_source(void *self, GError **error);
bool remote_list(void *self, Arena *arena, SourceItems *items, GError **error);
bool remote_read(void *self, const SourceItem *item, Sink *sink, void *user, GError **error);
bool remote_offers(void *self, const char *name, bool *offered, GError **error);
bool remote_gave_only_copy(void *self);
bool remote_keeps(void *self);
bool remote_remove(void *self, SourceItem *const *items, size_t n, GError **error);

bool remote_check_destination(void *self, GError **error);
void remote_send(void *self, Parcel *const *parcels, size_t n);
void remote_reveal(void *self, Parcel *const *parcels, size_t n);

/* The members of each role that are the same for every protocol. */
#define REMOTE_SOURCE_MEMBERS                                                                                \
    .listed.connector.check = remote_check_source, .listed.poll = 30 * G_TIME_SPAN_SECOND,                   \
    .listed.list = remote_list, .listed.offers = remote_offers, .listed.keeps = remote_keeps,                \
    .listed.remove = remote_remove, .read = remote_read, .gave_only_copy = remote_gave_only_copy
bool remote_stages_by_name(const void *options);

#define REMOTE_DESTINATION_MEMBERS                                                                           \
    .connector.check = remote_check_destination, .stages_by_name = remote_stages_by_name,                    \
    .send = remote_send, .reveal = remote_reveal, .receivers = remote_receivers
