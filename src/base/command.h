/* What a subcommand declares. The program parses its flags, reads its settings and writes its `--help`. */
#pragma once

#include "base/shape.h"

typedef enum {
    EXIT_FINE = 0,
    EXIT_REFUSED = 1, /* Some data was refused, or is still undelivered. */
    EXIT_WRONG = 2,   /* The call, the configuration or the environment is wrong. */
} ExitStatus;

static inline ExitStatus exit_fine_if(bool succeeded)
{
    return succeeded ? EXIT_FINE : EXIT_WRONG;
}

typedef struct {
    Arena *arena;
    const char *const *operands;
    size_t n_operands;
    const void *flags;     /* Of the command's `flags` shape. */
    const void *settings;  /* Of its `settings` shape. */
    const char *config;    /* What -c named, or NULL. */
    bool needs_only_store; /* As its command says. */
    struct Hub *hub;       /* For a command that opens it. */
} Call;

typedef struct {
    const char *name;     /* "air check" */
    const char *operands; /* "FILE...", "[DIR]" or NULL. Their number is checked against this. */
    const char *summary;  /* One line. */
    const char *details;  /* Optional paragraphs, already wrapped. */
    const char *example;  /* Whole command lines. */
    const Shape *flags;
    bool reads_config;     /* It works on the hub that `-c FILE` describes. */
    bool opens_hub;        /* The same, and the call brings that hub with its store open. */
    bool needs_only_store; /* With either: a flow that is wrong in the file is left out, with a warning. */

    /* A one-shot command takes these from `-c FILE [--flow NAME]`, under flags of the same names. */
    const Shape *settings;
    const char *kind; /* The flow kind that they come from; NULL for any. */

    /* A failure is printed for the command, which then exits 1 for ERROR_REFUSED and otherwise 2. */
    ExitStatus (*run)(const Call *call, GError **error);
} Command;
