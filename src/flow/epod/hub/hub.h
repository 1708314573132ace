/* What the parts of an epod flow in a hub share. */
#pragma once

#include "flow/epod/desk.h"
#include "flow/epod/epod.h"
#include "http/route.h"

typedef struct {
    const char *site, *company;
    int64_t poll, old_lock, max_photo;
    Strs reasons;
    Reading reading;
} EpodSettings;

/* Loads that come as files. */
void epod_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems);
void epod_prepare(const void *settings, Message *message, Arena *arena);
void epod_apply(Work *work, Message *const *messages, size_t n);

/* Sets a load, which is the message's value, and says in the message how that went. */
void epod_put(Work *work, Message *message);

/* The job sends results, and looks at locks that may be old. Its keys start with one of these. */
#define RESULT_MARK "result "
#define LOCK_MARK "lock "

void *epod_compute(Work *work, Mark *marks, size_t n);
void epod_publish(Work *work, const void *plan);

const char *epod_describe(Work *work, Str key);

/* The office's routes, and the devices'. */
#define EPOD_PATH "/api/v1/flows/*"

void epod_admit(Request *request);

extern const Route get_load_route, put_load_route, delete_load_route, release_load_route, load_status_route,
    get_job_route, release_job_route, job_status_route;
extern const Route loads_route, day_route, drivers_route, driver_code_route;
extern const Route results_route, result_route, result_pdf_route, result_photo_route, settle_route;
extern const Route device_route, photo_route, app_route, app_page_route, app_files_route;
