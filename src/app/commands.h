/* The hub's commands, and what they share. */
#pragma once

#include "engine/hub.h"
#include "ops/print.h"

#include <inttypes.h>

extern const Command init_command, check_command, serve_command, run_command, demo_command;
extern const Command status_command, find_command;
extern const Command hospital_list_command, hospital_show_command, hospital_retry_command,
    hospital_edit_command, hospital_discard_command, hospital_give_command;
extern const Command deliveries_list_command, deliveries_discard_command, deliveries_move_command;
extern const Command pause_command, resume_command, backup_command, restore_command;
extern const Command token_create_command, token_list_command, token_revoke_command;
extern const Command user_add_command, user_list_command, user_passwd_command, user_disable_command,
    user_enable_command;

typedef struct {
    bool json;
} JsonFlag;

extern const Shape json_flag_shape;

/* The hub that the call's configuration describes, which ends with the call. Its store is not opened. */
Hub *call_hub(const Call *call, GError **error);

/* Prints a line on standard error. */
void call_warn(const Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Who is at the keyboard, for the history. */
const char *call_user(void);

/* Reads the operands as ids. For a message, `noun` says of what, and `lister` which command shows them. */
bool call_ids(const Call *call, const char *noun, const char *lister, Ints *ids, GError **error);

/* A new array of those objects whose `partner` is this one. With NULL, of all. */
json_t *select_by_partner(const json_t *objects, const char *partner);

void print_status(const json_t *report);
