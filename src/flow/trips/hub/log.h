/* Control records as people read them. A record is a success only once its file has been delivered. */
#pragma once

#include "flow/trips/hub/hub.h"

typedef enum { RECORD_NEW, RECORD_PROCESSING, RECORD_SUCCESS, RECORD_FAILURE, RECORD_ANY } RecordStatus;

/* For a FIELD_CHOICE. */
extern const char *const record_status_names[];

typedef struct {
    RecordStatus status;
    const Strs *trips; /* NULL for all. */
    int64_t limit;
    int64_t before_round, before_id; /* Without `trips`: only those before this record, unless these are 0. */
} RecordFilter;

/* The latest, oldest first, as an array. */
json_t *records_list(Work *work, const RecordFilter *filter);
