/* What the folder connector's files share. */
#pragma once

#include "config/config.h"
#include "connector/files/rules.h"
#include "connector/folder/writers.h"

typedef struct {
    const char *temp_dir;
    Exists exists;
} FolderDestinationOptions;

typedef struct {
    const Endpoint *endpoint;
    TakenFiles *taken;
} Folder;

/* Makes the endpoint's folders if they are missing. */
bool folder_ready(const Endpoint *endpoint, GError **error);

/* folder_sync, failing with ERROR_AWAY. */
bool folder_flush(const char *path, GError **error);

/* A rename that replaces nothing. Returns false with errno set. */
bool folder_rename_new(const char *from, const char *to);

bool folder_list(void *self, Arena *arena, Items *items, GError **error);
bool folder_read(void *self, const Item *item, Sink *sink, void *user, GError **error);
bool folder_is_being_written(void *self, const Item *item);
bool folder_keeps(void *self);
bool folder_remove(void *self, Item *const *items, size_t n, GError **error);

void folder_send(void *self, Parcel *const *parcels, size_t n);
void folder_reveal(void *self, Parcel *const *parcels, size_t n);
