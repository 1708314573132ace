#include "app/dispatch.h"

#include <errno.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    g_autoptr(Arena) arena = arena_new();
    ExitStatus status = dispatch(argv + (argc > 0), arena);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "crossdock: cannot write the output: %s\n", g_strerror(errno));
        return EXIT_WRONG;
    }
    return (int)status;
}
