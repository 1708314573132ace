/* Stands in for libFuzzer: gives a target each file that is named, once. */
#include "fuzz.h"

int main(int argc, char **argv)
{
    g_autoptr(Arena) arena = arena_new();
    require(argc > 1);
    for (int i = 1; i < argc; i++) {
        g_printerr("%s\n", argv[i]);
        Str bytes = sample_of(argv[i], arena);
        g_autofree uint8_t *exact = g_memdup2(bytes.p, bytes.n);
        LLVMFuzzerTestOneInput(exact, bytes.n);
    }
    return 0;
}
