/* An operator's word on how jobs stand, which overrides drivers' locks. */
#include "engine/flow.h"
#include "flow/epod/hub/workset_store.h"

typedef struct {
    const Request *request;
    JobStatus status;
    bool release;
    int64_t attempt; /* 0 for the latest. */
} Override;

static const char *override_words(const Override *self, Arena *arena)
{
    return self->release ? "released" : arena_printf(arena, "marked as %s", status_words(self->status));
}

/* Only with daily ids can two attempts at one id be open, each on its own day. */
static bool may_reopen(const Work *work, Workset *set, const Job *job)
{
    if (!job->superseded || job_is_open(job))
        return true;
    return ((const EpodSettings *)work->settings)->job_ids == JOB_IDS_DAILY &&
           !job_is_past(job, workset_load(set, job->load));
}

static void override_job(Tx *tx, void *arg)
{
    const Override *self = arg;
    const char *id = self->request->operands[1];
    Work work = flow_work(self->request->flow, tx);
    Workset set;
    Job *job = workset_fetch_job(&work, id, self->attempt, &set);
    if (!job) {
        tx_fail(tx, ERROR_NOT_FOUND, "there is no job %s", id);
        return;
    }
    if (self->status == PENDING && !may_reopen(&work, &set, job)) {
        tx_fail(tx, ERROR_REQUEST, "the job %s has been planned again since, so this attempt stays ended",
                id);
        return;
    }
    audit_add(tx, self->request->caller.name, work.flow, "%s the job %s, which was %s%s%s",
              override_words(self, work.arena), id, job_status_words(job), *job->holder ? " with " : "",
              job->holder);
    workset_set_status(&set, job, self->status, 0);
    workset_save(&work, &set, NULL);
}

static void override_load(Tx *tx, void *arg)
{
    const Override *self = arg;
    const char *id = self->request->operands[1];
    Work work = flow_work(self->request->flow, tx);
    Workset set;
    Load *load = workset_need_load(&work, id, &set);
    const char *driver = load->plan->values[LOAD_DRIVER];
    audit_add(tx, self->request->caller.name, work.flow, "%s the open jobs of the load %s%s%s",
              override_words(self, work.arena), id, *driver ? ", which was with " : "", driver);
    if (self->release)
        workset_release_load(&set, load, db_next_id(tx));
    else
        workset_set_open_jobs(&set, load, self->status);
    workset_save(&work, &set, NULL);
}

static void override(Request *request, WriteFn *write, bool release)
{
    const char *status = "P";
    if (!release && request_unpack(request, "{ss}", "status", &status) &&
        !g_strv_contains(CHOICES("P", "C", "X"), status))
        request_refuse(request, MHD_HTTP_BAD_REQUEST, "The status must be P, C or X. Only a driver sets I.");
    int64_t attempt = request_number(request, "attempt");
    if (request->status)
        return;
    GError *error = NULL;
    hub_write(
        request->hub, write,
        &(Override){.request = request, .status = (JobStatus)*status, .release = release, .attempt = attempt},
        &error);
    request_conclude(request, error);
}

static void release_job(Request *request)
{
    override(request, override_job, true);
}

static void set_job_status(Request *request)
{
    override(request, override_job, false);
}

static void release_load(Request *request)
{
    override(request, override_load, true);
}

static void set_load_status(Request *request)
{
    override(request, override_load, false);
}

const Route release_load_route = {"POST", LOAD_PATH "/release", OPERATORS, epod_admit,
                                  .handle = release_load};
const Route load_status_route = {"POST", LOAD_PATH "/status", OPERATORS, epod_admit,
                                 .handle = set_load_status};
const Route release_job_route = {"POST", JOB_PATH "/release", OPERATORS, epod_admit, .handle = release_job};
const Route job_status_route = {"POST", JOB_PATH "/status", OPERATORS, epod_admit, .handle = set_job_status};
