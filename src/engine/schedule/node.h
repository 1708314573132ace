/* This process as one of the nodes that work on a store.
 *
 * A node holds a numbered seat, which is a claim, so others can tell that it is up and no clock is involved.
 * Its alerts stand under that seat's name. They end when it stops, or when another node finds the seat empty.
 *
 * All but node_note_store_error are for the main thread. */
#pragma once

#include "engine/schedule/runtime.h"

NodeState *node_state_new(Runtime *runtime);

/* Its host and its process, for people. */
const char *node_name(const Runtime *runtime);

/* Takes a seat, unless it still has one. */
bool node_attend(Runtime *runtime, GError **error);

/* Takes all seats. Fails if another process has one, and otherwise keeps any from starting. */
bool node_exclude_others(Runtime *runtime, GError **error);

/* Whether a process other than this one has a seat. Without a runtime, whether any has. */
bool nodes_are_up(Tx *tx, const Runtime *runtime);

typedef enum { NODE_ALERT_CONFIGURATION, NODE_ALERT_RELOAD, NODE_ALERT_STORE, N_NODE_ALERTS } NodeAlert;

/* Raises one of its alerts, or with NULL ends it. Returns whether that is a change, of which the store hears
 * from node_publish_alerts. */
bool node_set_alert(Runtime *runtime, NodeAlert alert, const char *text);
bool node_publish_alerts(Runtime *runtime, GError **error);

/* Ends those that an earlier node has left on its seat, by writing its own. */
void node_record_alerts(Tx *tx, const Runtime *runtime);

/* Ends its alerts, as it stops. */
void node_leave(Runtime *runtime);

/* Logs the first of a series. The node's alert is raised once the store takes writes, and ends when no error
 * has come for some seconds. */
void node_note_store_error(Runtime *runtime, const GError *error);

/* Whether this is the subject of an alert whose node is no longer up. */
bool node_alert_is_orphaned(Tx *tx, const char *subject);
