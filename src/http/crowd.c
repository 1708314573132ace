#include "http/crowd.h"

#include <sys/resource.h>
#include <sys/socket.h>

enum { MOST_CONNECTIONS = 4096 };

typedef struct {
    GList link;
    struct MHD_Connection *connection; /* NULL once it has been dropped. */
} Member;

Crowd crowd_new(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    /* The rest are for downloads, the store and the endpoints. */
    return (Crowd){(unsigned)MIN(files.rlim_cur / 4, MOST_CONNECTIONS)};
}

unsigned crowd_limit(const Crowd *crowd)
{
    return crowd->room + crowd->room / 2;
}

/* One that is suspended waits for us, not for its client. */
static void drop_stalest(Crowd *crowd)
{
    for (GList *link = crowd->members.head; link; link = link->next) {
        Member *member = link->data;
        if (MHD_get_connection_info(member->connection, MHD_CONNECTION_INFO_CONNECTION_SUSPENDED)->suspended)
            continue;
        shutdown(MHD_get_connection_info(member->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                 SHUT_RDWR);
        g_queue_unlink(&crowd->members, link);
        member->connection = NULL;
        return;
    }
}

void crowd_notify(void *data, struct MHD_Connection *connection, void **slot,
                  enum MHD_ConnectionNotificationCode event)
{
    Crowd *crowd = data;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        g_autofree Member *gone = g_steal_pointer(slot);
        if (gone && gone->connection)
            g_queue_unlink(&crowd->members, &gone->link);
        return;
    }
    if (crowd->members.length >= crowd->room)
        drop_stalest(crowd);
    Member *member = *slot = g_new(Member, 1);
    *member = (Member){{member}, connection};
    g_queue_push_tail_link(&crowd->members, &member->link);
}

void crowd_touch(Crowd *crowd, struct MHD_Connection *connection)
{
    Member *member = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!member || !member->connection)
        return;
    g_queue_unlink(&crowd->members, &member->link);
    g_queue_push_tail_link(&crowd->members, &member->link);
}
