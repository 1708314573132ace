#include "http/connection_limit.h"

#include <sys/resource.h>
#include <sys/socket.h>

enum { MOST_CONNECTIONS = 4096 };

struct ConnectionSlot {
    GList link;
    int fd;
    bool waits_for_us, dropped;
};

ConnectionLimit connection_limit_new(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    /* The rest are for the store and the endpoints. */
    return (ConnectionLimit){(unsigned)MIN(files.rlim_cur / 4, MOST_CONNECTIONS), PTHREAD_MUTEX_INITIALIZER};
}

unsigned connection_limit_hard(const ConnectionLimit *limit)
{
    return limit->room + limit->room / 2;
}

static void drop_stalest(ConnectionLimit *limit)
{
    for (GList *link = limit->slots.head; link; link = link->next) {
        ConnectionSlot *slot = link->data;
        if (slot->waits_for_us)
            continue;
        shutdown(slot->fd, SHUT_RDWR);
        g_queue_unlink(&limit->slots, link);
        slot->dropped = true;
        return;
    }
}

void connection_limit_notify(void *data, struct MHD_Connection *connection, void **context,
                             enum MHD_ConnectionNotificationCode event)
{
    ConnectionLimit *limit = data;
    pthread_mutex_lock(&limit->lock);
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        g_autofree ConnectionSlot *gone = g_steal_pointer(context);
        if (gone && !gone->dropped)
            g_queue_unlink(&limit->slots, &gone->link);
    } else {
        if (limit->slots.length >= limit->room)
            drop_stalest(limit);
        ConnectionSlot *slot = *context = g_new(ConnectionSlot, 1);
        *slot = (ConnectionSlot){
            {slot}, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd};
        g_queue_push_tail_link(&limit->slots, &slot->link);
    }
    pthread_mutex_unlock(&limit->lock);
}

ConnectionSlot *connection_slot(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void connection_limit_touch(ConnectionLimit *limit, ConnectionSlot *slot, bool waits_for_us)
{
    pthread_mutex_lock(&limit->lock);
    slot->waits_for_us = waits_for_us;
    if (!slot->dropped) {
        g_queue_unlink(&limit->slots, &slot->link);
        g_queue_push_tail_link(&limit->slots, &slot->link);
    }
    pthread_mutex_unlock(&limit->lock);
}
