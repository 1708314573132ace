#include "http/crowd.h"

#include <sys/resource.h>
#include <sys/socket.h>

enum { MOST_CONNECTIONS = 4096 };

struct Member {
    GList link;
    int fd;
    bool waits_for_us, dropped;
};

Crowd crowd_new(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
    /* The rest are for downloads, the store and the endpoints. */
    return (Crowd){(unsigned)MIN(files.rlim_cur / 4, MOST_CONNECTIONS), PTHREAD_MUTEX_INITIALIZER};
}

unsigned crowd_limit(const Crowd *crowd)
{
    return crowd->room + crowd->room / 2;
}

static void drop_stalest(Crowd *crowd)
{
    for (GList *link = crowd->members.head; link; link = link->next) {
        Member *member = link->data;
        if (member->waits_for_us)
            continue;
        shutdown(member->fd, SHUT_RDWR);
        g_queue_unlink(&crowd->members, link);
        member->dropped = true;
        return;
    }
}

void crowd_notify(void *data, struct MHD_Connection *connection, void **slot,
                  enum MHD_ConnectionNotificationCode event)
{
    Crowd *crowd = data;
    pthread_mutex_lock(&crowd->lock);
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        g_autofree Member *gone = g_steal_pointer(slot);
        if (gone && !gone->dropped)
            g_queue_unlink(&crowd->members, &gone->link);
    } else {
        if (crowd->members.length >= crowd->room)
            drop_stalest(crowd);
        Member *member = *slot = g_new(Member, 1);
        *member = (Member){
            {member}, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd};
        g_queue_push_tail_link(&crowd->members, &member->link);
    }
    pthread_mutex_unlock(&crowd->lock);
}

Member *crowd_member(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

void crowd_touch(Crowd *crowd, Member *member, bool waits_for_us)
{
    pthread_mutex_lock(&crowd->lock);
    member->waits_for_us = waits_for_us;
    if (!member->dropped) {
        g_queue_unlink(&crowd->members, &member->link);
        g_queue_push_tail_link(&crowd->members, &member->link);
    }
    pthread_mutex_unlock(&crowd->lock);
}
