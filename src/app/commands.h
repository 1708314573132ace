/* The hub's commands, and what they share. */
#pragma once

#include "engine/hub.h"
#include "ops/json.h"

#include <inttypes.h>

extern const Command init_command, check_command, serve_command, run_command, demo_command;
extern const Command status_command, find_command;
extern const Command hospital_list_command, hospital_show_command, hospital_retry_command,
    hospital_edit_command, hospital_discard_command;
extern const Command pause_command, resume_command, backup_command, restore_command;
extern const Command token_create_command, token_list_command, token_revoke_command;

typedef struct {
    bool json;
} JsonFlag;

#define JSON_FLAG(Struct) FIELD(Struct, json, FIELD_BOOL, .help = "Print JSON")
extern const Shape json_flag_shape;

/* The hub that the call's configuration describes, which ends with the call. The second opens its store. */
Hub *call_hub(const Call *call, GError **error);
Hub *call_open_hub(const Call *call, GError **error);

/* Who is at the keyboard, for the history. */
const char *call_user(void);

/* Prints and frees a report, as JSON or by `print`, unless its transaction failed. */
bool call_report(Tx *tx, json_t *report, bool json, void (*print)(const json_t *report), GError **error);

/* printf and a line end, with control characters made visible: much of the text is partners'. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);

void print_json(const json_t *report);
void print_status(const json_t *report);

static inline ExitStatus exit_fine_if(bool succeeded)
{
    return succeeded ? EXIT_FINE : EXIT_WRONG;
}
