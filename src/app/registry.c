#include "app/registry.h"

const FlowKind *const flow_kinds[] = {
    NULL,
};

const Command *const commands[] = {
    NULL,
};
