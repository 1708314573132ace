/* The one-shot commands: work on files, with no store and no server. */
#pragma once

#include "base/command.h"

extern const Command air_check_command, air_fhl_command;
