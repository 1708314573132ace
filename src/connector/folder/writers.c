#include "connector/folder/writers.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/vfs.h>

/* Each is looked at on every poll. */
enum { MOST_WATCHED = 512 };

#define WATCHED_FOR (6 * G_TIME_SPAN_HOUR)

/* NFS and SMB refuse a lease that their server has not granted, whether or not anyone is writing. */
static bool is_local(int fd)
{
    enum { ZFS_SUPER_MAGIC = 0x2fc12fc1 };
    static const uint32_t LOCAL[] = {EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,    ZFS_SUPER_MAGIC,
                                     F2FS_SUPER_MAGIC, TMPFS_MAGIC,     OVERLAYFS_SUPER_MAGIC};
    struct statfs disk;
    if (fstatfs(fd, &disk) != 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(LOCAL); i++)
        if ((uint32_t)disk.f_type == LOCAL[i])
            return true;
    return false;
}

bool file_has_writer(const char *path)
{
    g_auto(Fd) fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    /* A writer who comes before the close has the lease's holder signalled. SIGURG is ignored; SIGIO would
     * kill. */
    if (fd < 0 || !is_local(fd) || fcntl(fd, F_SETSIG, SIGURG) != 0)
        return false;
    return fcntl(fd, F_SETLEASE, F_RDLCK) != 0 && errno == EAGAIN;
}

typedef struct {
    char *name, *path;
    ino_t inode;
    off_t size;
    int64_t taken; /* On the steady clock. */
} TakenFile;

struct TakenFiles {
    GQueue files; /* Oldest first. */
};

static void taken_file_free(void *data)
{
    TakenFile *file = data;
    g_free(file->name);
    g_free(file->path);
    g_free(file);
}

TakenFiles *taken_files_new(void)
{
    return g_new0(TakenFiles, 1);
}

void taken_files_free(TakenFiles *taken)
{
    g_queue_clear_full(&taken->files, taken_file_free);
    g_free(taken);
}

void taken_files_add(TakenFiles *taken, const char *name, const char *path, const struct stat *info)
{
    TakenFile *file = g_new(TakenFile, 1);
    *file = (TakenFile){.name = g_strdup(name),
                        .path = g_strdup(path),
                        .inode = info->st_ino,
                        .size = info->st_size,
                        .taken = clock_steady()};
    g_queue_push_tail(&taken->files, file);
    if (taken->files.length > MOST_WATCHED)
        taken_file_free(g_queue_pop_head(&taken->files));
}

GrownFiles taken_files_grown(TakenFiles *taken, Arena *arena)
{
    GrownFiles grown = {0};
    for (guint n = taken->files.length; n > 0; n--) {
        TakenFile *file = g_queue_pop_head(&taken->files);
        struct stat info;
        bool is_there = lstat(file->path, &info) == 0 && info.st_ino == file->inode;
        bool has_grown = is_there && info.st_size > file->size;
        if (has_grown)
            list_add(arena, &grown,
                     (GrownFile){.name = arena_strdup(arena, file->name),
                                 .path = arena_strdup(arena, file->path)});
        if (is_there && !has_grown && clock_steady() - file->taken < WATCHED_FOR)
            g_queue_push_tail(&taken->files, file);
        else
            taken_file_free(file);
    }
    return grown;
}
