/* What the parts of an epod flow in a hub share. */
#pragma once

#include "flow/epod/epod.h"
#include "flow/epod/rules/workset.h"
#include "http/route.h"

/* How long a driver's sign-on lasts. */
#define SIGN_ON_LIFE (30 * G_TIME_SPAN_DAY)

typedef enum { JOB_IDS_UNIQUE, JOB_IDS_DAILY } JobIds;

typedef struct {
    const char *site, *company;
    int64_t poll, old_lock, max_photo, photo_quota;
    Strs reasons;
    JobIds job_ids;
    Reading reading;
} EpodSettings;

/* The one kind of data that a side `sends`. */
#define INPUT_LOADS "loads"

/* Loads that come as files. */
void epod_split(const void *settings, const Message *file, Splitter *splitter, Problems *problems);
void epod_prepare(const void *settings, Message *message, Arena *arena);
void epod_apply(Work *work, Message *const *messages, size_t n);

/* Applies a prepared message, and says in it how that went. `at_once` is as PutRules has it. */
void epod_put(Work *work, Message *message, bool at_once);

/* The job sends results, looks at locks that may be old, and judges the goods of results that lack a verdict.
 * Its keys start with one of these. */
#define RESULT_MARK "result "
#define LOCK_MARK "lock "
#define GOODS_MARK "goods"

void epod_enrol(Work *work);
void *epod_compute(Work *work, Mark *marks, size_t n);
void epod_publish(Work *work, const void *plan);

const char *epod_describe(Work *work, Str key);
const char *epod_owner(Work *work, Str key);

/* The office's routes, and the devices'. */
#define EPOD_PATH "/api/v1/flows/*"
#define LOAD_PATH EPOD_PATH "/loads/*"
#define JOB_PATH EPOD_PATH "/jobs/*"

void epod_admit(Request *request);

extern const Route get_load_route, put_load_route, delete_load_route, release_load_route, load_status_route,
    get_job_route, release_job_route, job_status_route;
extern const Route loads_route, day_route, drivers_route, driver_code_route;
extern const Route results_route, result_route, result_pdf_route, result_photo_route, settle_route;
extern const Route device_route, photo_route, app_route, app_page_route, app_files_route;
