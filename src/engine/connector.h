/* What a connector is: blocking calls that move bytes. It has no SQL, no retries and no threads; the engine
 * decides what to take, remembers what it took, and owns the back-off.
 *
 * It has one role: FileSource, MailSource, PushSource or Destination. A protocol that serves in two
 * directions has two connectors. Each is a struct of calls, a table of options, and a row in the registry.
 *
 * The code of an error tells the engine what to do next:
 *
 *   ERROR_AWAY      the whole endpoint cannot be used for now
 *   ERROR_PASSING   this item cannot be handled for now; others may be
 *   ERROR_REFUSED   this delivery will never be taken, and goes to the hospital
 *   ERROR_STALE     this source item has changed or gone since it was listed */
#pragma once

#include "base/headers.h"
#include "base/shape.h"

#include <stdatomic.h>

/* All that a connector knows of its endpoint. It stays the same until the connector is closed. */
typedef struct {
    const char *location; /* The whole URL, or a folder's absolute path. */
    const char *url;      /* As it was written, less whatever may be secret. */
    const char *url_file; /* The file that holds the URL; or NULL. */
    const char *base;     /* The folder in `location` that holds all topics; without a topic, `location`. */
    const void *options;  /* Of the connector's shape. */
    bool is_source;

    const char *flow; /* Its name. */
    int64_t max_file; /* The largest arrival that the flow takes. */
    bool reads_data;  /* The flow reads what it is given, and does not just pass it on. */

    const atomic_bool *stopping; /* For connector_is_stopping; NULL where nothing can stop it. */
} ConnectorSetup;

/* Whether the hub is ending, or a reload has changed or removed this endpoint. Either waits for the call in
 * hand, which should therefore give up on a silent server where that loses and repeats nothing. */
static inline bool connector_is_stopping(const ConnectorSetup *setup)
{
    return setup->stopping && *setup->stopping;
}

/* A message that a source has sent unasked. */
typedef struct {
    const char *id;   /* The same whenever it is sent again. */
    const char *name; /* May be NULL. */
    int64_t size;
    Str bytes;    /* Empty if `size` is past the flow's max_file. */
    bool is_text; /* The source has made the bytes UTF-8. */
    Headers headers;
    int64_t sent;       /* When, by its sender's clock; far in the future if that is not known. */
    const char *ticket; /* The connector's own. */
    const char *fault;  /* Why it must stay with the source, and the next step; or NULL. */
} PushMessage;

typedef LIST_OF(PushMessage) PushMessages;

/* Something that a source offers. */
typedef struct {
    const char *name;
    const char *stamp; /* Changes when the item does, as far as a listing can tell. */
    int64_t size;
    bool finished;    /* Its sender has said so, and it need not settle. */
    uint64_t serial;  /* Of one that is unpacked: under one stamp, a later item has a higher one. */
    int64_t modified; /* 0 if that is not known. */
    bool has_regrown; /* It was taken before its sender had finished, and is offered again. */
    GError *error;    /* Set by remove. */
} SourceItem;

typedef LIST_OF(SourceItem) SourceItems;

typedef bool Sink(void *user, Str bytes, GError **error);

/* One of the arrivals in an item, such as a mail's attachment. */
typedef struct {
    const char *name; /* May be NULL. */
    Str bytes;
    bool is_text;  /* The connector has made them UTF-8. */
    bool is_cover; /* It is a mail's text, which is given beside attachments in case it is the data. */
} Enclosure;

typedef struct {
    LIST_OF(Enclosure) enclosures; /* With none, the item is left where it is, and not read again. */
    /* What the item is known by even under another name. An enclosure that came with the same identity and
     * bytes under another stamp is not taken again. */
    const char *identity;
    int64_t sent;               /* When, by its sender's clock; or 0. */
    const char *sender;         /* For people to read; or NULL. */
    const char *return_address; /* What a destination needs to reply; NULL if no reply is due. */
} MailContents;

typedef enum { PARCEL_OPEN, PARCEL_STAGED, PARCEL_DELIVERED, PARCEL_FAILED } ParcelState;

/* A delivery in a connector's hands. */
typedef struct {
    const char *id; /* The same on every attempt, and unique among all stores. Safe as a file name. */
    const char *name;
    int64_t size;
    Arena *arena; /* Lasts as long as the parcel. */

    ParcelState state;
    GError *error;      /* Why it failed. */
    bool is_retry;      /* The last attempt failed, and may have reached the server all the same. */
    int64_t patience;   /* Set with ERROR_REFUSED, if that may pass: for so long it is still tried again. */
    const char *staged; /* Where its bytes wait to be revealed; NULL if nowhere. */
    bool shared;        /* Another node may take it over at any moment, and use what was staged. */
    void *transfer;     /* The connector's own. It must be set while an open parcel is on its way. */

    const char *media_type;     /* NULL for plain bytes. A setting of the destination wins over it. */
    const char *subject;        /* If set, the bytes are UTF-8 text for a person to read, and no file. */
    const char *return_address; /* Set for a destination that only replies. */
    Headers headers;            /* A broker gives them to the message as its properties. */
} Parcel;

/* Gives some of the bytes from `offset` on, which last until the next call. */
bool parcel_read(Parcel *parcel, int64_t offset, Str *bytes, GError **error);

/* Takes `error`. */
static inline void parcel_fail(Parcel *parcel, GError *error)
{
    parcel->state = PARCEL_FAILED;
    parcel->error = error;
}

/* What every role has. `self` is what open returned, and is used by one thread at a time. */
typedef struct {
    const char *const *schemes; /* Ends with NULL. The empty one stands for a bare path. */
    const Shape *options;

    /* Cannot fail, and reaches no other machine. Closing drops whatever is on its way. */
    void *(*open)(const ConnectorSetup *setup);
    void (*close)(void *self);

    /* Shows that the endpoint can be used, without taking or sending anything. */
    bool (*check)(void *self, GError **error);
    /* Optional: how long the server, in the call that just failed, asked to be left alone; or 0. The whole
     * endpoint then waits that long, up to an hour. A source's call must have failed with ERROR_AWAY. */
    int64_t (*asked_to_wait)(void *self);
} Connector;

/* What a FileSource and a MailSource share: the engine lists their items, and removes those it has stored. */
typedef struct {
    Connector connector;
    int64_t poll; /* How often it is listed, by default. */

    /* Gives the items in the order in which to take them. */
    bool (*list)(void *self, Arena *arena, SourceItems *items, GError **error);
    /* Optional, where a listing may be cut short unseen: tells whether an item that it lacked is there. */
    bool (*offers)(void *self, const char *name, bool *offered, GError **error);
    /* Optional: whether the sender of an item that has settled is still at work on it. */
    bool (*is_being_written)(void *self, const SourceItem *item);
    /* Optional: a new source leaves the items that were modified longer than this before it was added. */
    int64_t (*looks_back)(const void *options);

    /* Whether items stay where they are once stored. */
    bool (*keeps)(void *self);
    /* Removes each unless it has changed. Then, even with none, makes every removal so far durable. */
    bool (*remove)(void *self, SourceItem *const *items, size_t n, GError **error);
} ListedSource;

/* Each item is one arrival, and may change until it is taken. */
typedef struct {
    ListedSource listed;
    bool (*read)(void *self, const SourceItem *item, Sink *sink, void *user, GError **error);
    /* Optional: whether the source took away the item that was last read, so that ours is the only copy. */
    bool (*gave_only_copy)(void *self);
    /* Optional: whether a file of this name would be taken just for lying in the source's folder. */
    bool (*would_take)(const void *options, const char *name);
} FileSource;

/* An item never changes, and holds any number of arrivals. */
typedef struct {
    ListedSource listed;
    bool (*unpack)(void *self, const SourceItem *item, Arena *arena, MailContents *contents, GError **error);
} MailSource;

/* When a PushSource next needs a call of receive: whichever of these comes first. */
typedef struct {
    int descriptor; /* Becomes readable. */
    int64_t due; /* On the steady clock. It has passed if bytes are held that the descriptor cannot show. */
} PushWait;

/* It sends its messages unasked, over a connection that the hub keeps open. */
typedef struct {
    Connector connector;
    /* Connects if need be, and gives in order what has come since the last call, without waiting for more.
     * What has not been acknowledged comes again on the next connection. */
    bool (*receive)(void *self, Arena *arena, PushMessages *pushes, GError **error);
    bool (*acknowledge)(void *self, const PushMessages *pushes, GError **error);
    /* Called only after those have succeeded. */
    PushWait (*next_wait)(void *self);
} PushSource;

typedef struct {
    Connector connector;
    /* Works on open parcels, no two of which share a key. It may return after a moment with some still open,
     * and is then given again those that have a `transfer`. The others come again too, with any new ones,
     * unless the flow is paused or the connector is stopping. */
    void (*send)(void *self, Parcel *const *parcels, size_t n);
    /* For one that stages: makes parcels visible, once the store knows where they were staged. After a
     * crash it is given the same parcels again, and must tell whether it had got that far. */
    void (*reveal)(void *self, Parcel *const *parcels, size_t n);

    /* Optional: called often while there is nothing to send. It does not wait. */
    void (*keep_alive)(void *self);
    /* Optional: ends a connection that has long been idle, and keeps what serves the next, such as a token.
     * One without this is closed instead. */
    void (*disconnect)(void *self);

    /* Optional: whether the endpoint names no receiver, and so can only send to a return address. */
    bool (*only_replies)(const void *options);
    /* Optional: who gets what is sent, where the URL alone does not say. Others are another endpoint. */
    const char *(*receivers)(const void *options, Arena *arena);
    /* Optional: whether a parcel is staged under its own name, so that two of one name must go in turn. */
    bool (*stages_by_name)(const void *options);
    bool reaches_people; /* So a notice of alerts goes to it in words, and not as JSON. */
} Destination;

/* A row of the registry: one connector, under its role. The other members are NULL. */
typedef struct {
    const FileSource *file_source;
    const MailSource *mail_source;
    const PushSource *push_source;
    const Destination *destination;
} Plugin;

/* NULL unless it is a source that is listed. */
const ListedSource *plugin_listed_source(const Plugin *plugin);

/* NULL for the empty row that ends a list. */
const Connector *plugin_connector(const Plugin *plugin);
