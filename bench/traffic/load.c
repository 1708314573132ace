/* Both ends of the relay benchmark: senders that each wait for their acknowledgement, and the receiver.
 *
 *     load COUNT BYTES SENDERS stomp PORT
 *     load COUNT BYTES SENDERS http PORT[,PORT...] FLOW TOKEN SINK_PORT
 *
 * Prints the seconds until every message was acknowledged and had come out whole. With a SINK_PORT of 0 it
 * waits only for the acknowledgements. One thread does it all, to leave the machine to what is measured. */
#include "base/clock.h"
#include "base/file.h"

#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { NUMBER_WIDTH = 10, PATIENCE_MS = 60 * 1000 };

typedef struct {
    int fd;
    enum { LISTENER, SENDER, RECEIVER } role;
    GString *in;
} Peer;

typedef struct {
    size_t count, sent, acknowledged, received;
    bool *seen;
    bool stomp;
    const char *flow, *token;
    GString *body, *out;
    int epoll;
    Arena *arena;
} Load;

static Peer *watch(Load *load, int fd, int role)
{
    if (fd < 0)
        err(2, "socket");
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    Peer *peer = arena_make(load->arena, Peer, 1);
    *peer = (Peer){fd, role, arena_string(load->arena)};
    epoll_ctl(load->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.ptr = peer}});
    return peer;
}

static void put(const Peer *peer, Str bytes)
{
    if (!file_write_all(peer->fd, bytes))
        err(2, "write");
}

static size_t number(const char *text)
{
    return strtoul(text, NULL, 10);
}

static Peer *open_port(Load *load, const char *port, int role)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)number(port)), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (role == LISTENER
            ? bind(fd, (struct sockaddr *)&address, sizeof address) != 0 || listen(fd, SOMAXCONN) != 0
            : connect(fd, (struct sockaddr *)&address, sizeof address) != 0)
        err(2, "port %s", port);
    return watch(load, fd, role);
}

/* A STOMP frame ends in a NUL, which a GString has. */
static void put_out(const Load *load, const Peer *peer)
{
    put(peer, (Str){load->out->str, load->out->len + load->stomp});
}

static void send_next(Load *load, const Peer *peer)
{
    if (load->sent == load->count)
        return;
    if (load->stomp)
        g_string_printf(
            load->out, "SEND\ndestination:/queue/bench\npersistent:true\nreceipt:%zu\ncontent-length:%zu\n\n",
            load->sent, load->body->len);
    else
        g_string_printf(
            load->out,
            "POST /api/v1/flows/%s/arrivals HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\n"
            "Content-Length: %zu\r\n\r\n",
            load->flow, load->token, load->body->len);
    g_string_append_printf(load->out, "%0*zu", NUMBER_WIDTH, load->sent++);
    string_append(load->out, str_skip(str_of_string(load->body), NUMBER_WIDTH));
    put_out(load, peer);
}

/* The length of the frame that `text` starts with, or 0 if it has yet to come whole. */
static size_t frame_length(const Load *load, Str text, Str *body)
{
    const char *gap = load->stomp ? "\n\n" : "\r\n\r\n", *end = strstr(text.p, gap);
    if (!end)
        return 0;
    const char *name = load->stomp ? "\ncontent-length:" : "\nContent-Length:";
    const char *length = memmem(text.p, (size_t)(end - text.p), name, strlen(name));
    *body = (Str){end + strlen(gap), length ? number(length + strlen(name)) : 0};
    size_t n = (size_t)(body->p - text.p) + body->n + load->stomp;
    return n <= text.n ? n : 0;
}

static void on_message(Load *load, const Peer *peer, const char *frame, Str body)
{
    size_t which = number(body.p);
    if (which >= load->count ||
        !str_equal(str_skip(body, NUMBER_WIDTH), str_skip(str_of_string(load->body), NUMBER_WIDTH)))
        errx(2, "a message came out changed: %.200s", frame);
    load->received += !load->seen[which];
    load->seen[which] = true;

    const char *ack = load->stomp ? strstr(frame, "\nack:") + strlen("\nack:") : NULL;
    if (ack)
        g_string_printf(load->out, "ACK\nid:%.*s\n\n", (int)strcspn(ack, "\n"), ack);
    else
        g_string_assign(load->out, "HTTP/1.1 204 No Content\r\n\r\n");
    put_out(load, peer);
}

static void on_frame(Load *load, const Peer *peer, const char *frame, Str body)
{
    if (g_str_has_prefix(frame, "CONNECTED") && peer->role == RECEIVER) {
        g_string_assign(load->out, "SUBSCRIBE\nid:0\ndestination:/queue/bench\nack:client-individual\n\n");
        put_out(load, peer);
    } else if (g_str_has_prefix(frame, "CONNECTED")) {
        send_next(load, peer);
    } else if (peer->role == RECEIVER) {
        on_message(load, peer, frame, body);
    } else if (g_str_has_prefix(frame, load->stomp ? "RECEIPT" : "HTTP/1.1 202")) {
        load->acknowledged++;
        send_next(load, peer);
    } else {
        errx(2, "a message was refused: %.300s", frame);
    }
}

static void on_readable(Load *load, Peer *peer)
{
    if (peer->role == LISTENER) {
        watch(load, accept(peer->fd, NULL, NULL), RECEIVER);
        return;
    }
    char buffer[64 * 1024];
    ssize_t n = read(peer->fd, buffer, sizeof buffer);
    if (n <= 0) {
        fd_close(&peer->fd);
        return;
    }
    Str rest = str_of_string(g_string_append_len(peer->in, buffer, n)), body;
    for (size_t length;; rest = str_skip(rest, length)) {
        rest = str_skip(rest, strspn(rest.p, "\n"));
        if ((length = frame_length(load, rest, &body)) == 0)
            break;
        on_frame(load, peer, rest.p, body);
    }
    g_string_erase(peer->in, 0, (gssize)(peer->in->len - rest.n));
}

static void join(Load *load, const char *port, int role)
{
    const Peer *peer = open_port(load, port, role);
    if (load->stomp) {
        g_string_assign(load->out, "CONNECT\naccept-version:1.2\nhost:bench\n\n");
        put_out(load, peer);
    } else if (role == SENDER) {
        send_next(load, peer);
    }
}

int main(int argc, char **argv)
{
    bool stomp = argc == 6 && g_str_equal(argv[4], "stomp");
    if (!stomp && argc != 9)
        errx(2, "the top of load.c says how to call it");
    g_autoptr(Arena) arena = arena_new();
    Load load = {number(argv[1]),     .stomp = stomp,      stomp ? NULL : argv[6], stomp ? NULL : argv[7],
                 arena_string(arena), arena_string(arena), epoll_create1(0),       arena};
    load.seen = arena_make(arena, bool, load.count);
    while (load.body->len < number(argv[2]))
        g_string_append_c(load.body, (char)g_random_int_range('A', 'z'));

    int64_t start = clock_steady();
    bool receives = stomp || number(argv[8]) != 0;
    if (receives)
        join(&load, argv[stomp ? 5 : 8], stomp ? RECEIVER : LISTENER);
    g_auto(GStrv) ports = g_strsplit(argv[5], ",", -1);
    for (size_t i = 0; i < number(argv[3]); i++)
        join(&load, ports[i % g_strv_length(ports)], SENDER);

    while (load.acknowledged < load.count || (receives && load.received < load.count)) {
        struct epoll_event events[64];
        int n = epoll_wait(load.epoll, events, G_N_ELEMENTS(events), PATIENCE_MS);
        if (n <= 0)
            errx(2, "stalled with %zu acknowledged and %zu received", load.acknowledged, load.received);
        for (int i = 0; i < n; i++)
            on_readable(&load, events[i].data.ptr);
    }
    printf("%f\n", (double)(clock_steady() - start) / SECOND);
    return 0;
}
