/* A library for LD_PRELOAD that makes one step of a program go wrong.
 *
 * A step is a call that changes or syncs something under a folder, a send on a TCP connection, or the first
 * receive after one. SQLite's writes to one file in a row are one step, unless told otherwise. The send that
 * ends a write transaction on PostgreSQL is called "commit", and its receive "answer".
 *
 *   FAULT_ROOT        the folder
 *   FAULT_CALLS       which calls are counted, such as "rename sync"
 *   FAULT_STEP        the number of the step, from 1
 *   FAULT             EIO, ENOSPC, crash-before, crash-after, freeze-before, freeze-after or freeze-then-EIO
 *   FAULT_AGAIN       if set, every multiple of that step goes wrong too
 *   FAULT_EACH_WRITE  if set, each of SQLite's writes is a step
 *   FAULT_FULL        while this file exists, nothing under the folder can grow
 *   FAULT_CLOCK       seconds that are added to the time of day, or the path of a file that says how many
 *   FAULT_JOURNAL     gets a record of the fault and of each change that took place, as disk.py reads them
 *
 * Syncs are recorded and not done: the journal says what a loss of power would leave. */
#undef _FORTIFY_SOURCE

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

/* The value of `call`, or -1 if it is made to fail. */
#define PERFORM(step, call) end(step, begin(step) ? (call) : -1)

enum { MAX_FDS = 4096 };

typedef struct {
    const char *call;
    char path[PATH_MAX]; /* Empty for a connection. */
    const char *to, *bytes;
    off_t offset;
    int fd;
    bool watched, continues, grows, struck;
} Step;

/* Steps take turns, so the journal has their true order and a crash cuts none in half. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static long n_steps;
static struct {
    bool writes;         /* Its last transaction may write. */
    const char *awaited; /* What its next receive is called; or NULL, if that is no step. */
} connections[MAX_FDS];
static _Thread_local int last_written = -1;

static const char *setting(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static bool fault_is(const char *name)
{
    return strcmp(setting("FAULT"), name) == 0;
}

static void record(const char *call, const char *path, const Step *step, size_t n)
{
    int fd = open(setting("FAULT_JOURNAL"), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return;
    char head[3 * PATH_MAX];
    int length = snprintf(head, sizeof head, "%s\t%s\t%s\t%lld\t%zu\n", call, path, step->to ? step->to : "",
                          (long long)step->offset, n);
    if (writev(fd, (struct iovec[]){{head, (size_t)length}, {(void *)step->bytes, n}}, 2) < 0)
        abort();
    close(fd);
}

static bool is_due(const Step *step)
{
    long due = strtol(setting("FAULT_STEP"), NULL, 10);
    if (due == 0 || step->continues || !strstr(setting("FAULT_CALLS"), step->call))
        return false;
    n_steps++;
    return *setting("FAULT_AGAIN") ? n_steps % due == 0 : n_steps == due;
}

static bool refuse(const Step *step, int number)
{
    if (!*step->path)
        shutdown(step->fd, SHUT_RDWR);
    errno = *step->path ? number : ECONNRESET;
    return false;
}

/* Returns whether to make the call. */
static bool begin(Step *step)
{
    if (!step->watched)
        return true;
    pthread_mutex_lock(&turn);
    last_written = -1;
    if (step->grows && access(setting("FAULT_FULL"), F_OK) == 0)
        return refuse(step, ENOSPC);
    step->struck = is_due(step);
    if (!step->struck)
        return true;
    record("fault", step->path, &(Step){.to = step->call}, 0);
    if (fault_is("crash-before") || fault_is("freeze-before") || fault_is("freeze-then-EIO"))
        raise(fault_is("crash-before") ? SIGKILL : SIGSTOP);
    int number = fault_is("ENOSPC") ? ENOSPC : fault_is("EIO") || fault_is("freeze-then-EIO") ? EIO : 0;
    return number == 0 || refuse(step, number);
}

static ssize_t end(const Step *step, ssize_t result)
{
    if (!step->watched)
        return result;
    int number = errno;
    if (result >= 0 && *step->path)
        record(step->call, step->path, step, step->bytes ? (size_t)result : 0);
    if (step->struck && (fault_is("crash-after") || fault_is("freeze-after")))
        raise(fault_is("crash-after") ? SIGKILL : SIGSTOP);
    pthread_mutex_unlock(&turn);
    errno = number;
    return result;
}

/* The hub and SQLite use absolute paths. */
static Step on_path(const char *call, const char *path)
{
    const char *root = setting("FAULT_ROOT");
    Step step = {call, .watched = *root && strncmp(path, root, strlen(root)) == 0};
    snprintf(step.path, sizeof step.path, "%s", path);
    return step;
}

/* `reach` is how far into the file the call goes. */
static Step on_file(const char *call, int fd, off_t offset, off_t reach)
{
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    struct stat info;
    if (fd <= STDERR_FILENO || readlink(link, path, sizeof path - 1) < 0 || fstat(fd, &info) != 0)
        return (Step){call};
    Step step = on_path(call, path);
    step.offset = offset;
    step.grows = reach > info.st_size;
    return step;
}

static bool is_connection(int fd)
{
    int domain = 0;
    getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
    return domain == AF_INET && fd < MAX_FDS;
}

static bool says(const void *bytes, size_t n, const char *words)
{
    return memmem(bytes, n, words, strlen(words)) != NULL;
}

static Step on_send(int fd, const void *bytes, size_t n)
{
    if (!is_connection(fd))
        return (Step){0};
    if (says(bytes, n, "BEGIN"))
        connections[fd].writes = !says(bytes, n, "READ ONLY");
    bool commits = connections[fd].writes && says(bytes, n, "COMMIT");
    connections[fd].awaited = commits ? "answer" : "receive";
    return (Step){commits ? "commit" : "send", .fd = fd, .watched = true};
}

static Step on_receive(int fd)
{
    if (!is_connection(fd) || !connections[fd].awaited)
        return (Step){0};
    Step step = {connections[fd].awaited, .fd = fd, .watched = true};
    connections[fd].awaited = NULL;
    return step;
}

/* The C library's headers give these parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

ssize_t write(int fd, const void *bytes, size_t n)
{
    off_t offset = lseek(fd, 0, SEEK_CUR);
    Step step = on_file("write", fd, offset, offset + (off_t)n);
    step.bytes = bytes;
    return PERFORM(&step, REAL(write)(fd, bytes, n));
}

ssize_t pwrite64(int fd, const void *bytes, size_t n, off_t offset)
{
    Step step = on_file("write", fd, offset, offset + (off_t)n);
    step.bytes = bytes;
    step.continues = last_written == fd && !*setting("FAULT_EACH_WRITE");
    ssize_t result = PERFORM(&step, REAL(pwrite64)(fd, bytes, n, offset));
    last_written = fd;
    return result;
}

int ftruncate64(int fd, off_t size)
{
    Step step = on_file("truncate", fd, size, 0);
    return (int)PERFORM(&step, REAL(ftruncate64)(fd, size));
}

int ftruncate(int fd, off_t size)
{
    return ftruncate64(fd, size);
}

int fsync(int fd)
{
    Step step = on_file("sync", fd, 0, 0);
    return (int)PERFORM(&step, 0);
}

int fdatasync(int fd)
{
    return fsync(fd);
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags)
{
    Step step = on_path("rename", from);
    step.to = to;
    return (int)PERFORM(&step, REAL(renameat2)(from_folder, from, to_folder, to, flags));
}

int rename(const char *from, const char *to)
{
    return renameat2(AT_FDCWD, from, AT_FDCWD, to, 0);
}

int unlink(const char *path)
{
    Step step = on_path("unlink", path);
    return (int)PERFORM(&step, REAL(unlink)(path));
}

int rmdir(const char *path)
{
    Step step = on_path("unlink", path);
    return (int)PERFORM(&step, REAL(rmdir)(path));
}

int mkdir(const char *path, mode_t mode)
{
    Step step = on_path("mkdir", path);
    step.grows = true;
    return (int)PERFORM(&step, REAL(mkdir)(path, mode));
}

ssize_t send(int fd, const void *bytes, size_t n, int flags)
{
    Step step = on_send(fd, bytes, n);
    return PERFORM(&step, REAL(send)(fd, bytes, n, flags));
}

ssize_t recv(int fd, void *bytes, size_t n, int flags)
{
    Step step = on_receive(fd);
    return PERFORM(&step, REAL(recv)(fd, bytes, n, flags));
}

static long clock_offset(void)
{
    const char *given = setting("FAULT_CLOCK");
    if (*given != '/')
        return strtol(given, NULL, 10);
    char text[32] = "";
    int fd = open(given, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || read(fd, text, sizeof text - 1) < 0)
        abort();
    close(fd);
    return strtol(text, NULL, 10);
}

int gettimeofday(struct timeval *restrict time, void *restrict zone)
{
    long offset = clock_offset();
    int result = REAL(gettimeofday)(time, zone);
    time->tv_sec += offset;
    return result;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
