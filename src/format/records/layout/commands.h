#pragma once

#include "base/command.h"

extern const Command layout_show_command;
