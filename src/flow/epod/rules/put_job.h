/* The steps of putting one job, which put_named.c and put_omitted.c share. */
#pragma once

#include "flow/epod/rules/put_private.h"

#define APPLY_ANYWAY "Discard this case, or retry it by its number (Apply anyway) "

/* Describing and writing it: put_job.c */

const char *job_id(const Job *job);

/* Its id, or "a job" for one that the sender may not be told of. */
const char *put_job_in_words(const Put *put, const Job *job);

/* "the load L1 of 2027-01-12" */
const char *put_load_and_day(const Put *put, const char *load, const char *day);

bool job_has_consignee_of(const Job *job, const Plan *said);

/* A correction seldom changes both the name and the address, so this is an id that is used again. */
bool job_is_for_someone_else(const Job *job, const Plan *said);

/* If the plan is a file's, keeps `said` as what files last said of the job. */
void put_note_said(const Put *put, Job *job, const Plan *said);

/* Takes the job off its load. A device gets in full an earlier attempt that this one hid. */
void put_leave_load(Put *put, Job *job);

/* Gives the job this plan, on this load. */
void put_on_load(Put *put, Job *job, Plan *plan, Load *load);

/* Plans the job on the put's load, as its first attempt or its next. */
void put_add_attempt(Put *put, const Plan *said);

/* Whether an operator removed the job by itself, and not with a load that is now coming back. */
bool put_was_struck_off(const Put *put, const Job *job);

/* Raises an alert if a file brings back a job that an operator had removed. */
void put_note_return(Put *put, Job *job, const char *load);

/* `load` is where the file puts it; empty for nowhere. */
void put_warn_if_operator_placed(const Put *put, const Job *job, const char *load);

/* Notes that later data about the job stands. */
void put_leave_alone(Put *put, const Job *job);

/* A case that has waited is older than the repeats that came meanwhile, and they were no news. */
bool put_is_outranked(const Put *put, const Job *job);

/* Locks: put_lock.c */

/* The last file to name a locked job has the say, as it would have had of any other. If it leaves the job
 * where it is, no other load has it to give up. */
void put_drop_other_claims(const Put *put, const Job *job, bool stays);

/* `said` is NULL for its removal. */
void put_meet_lock(Put *put, const Job *job, const Plan *said, const char *deed);

bool put_has_waited_for_lock(const Put *put);

/* Returns true if the message is a change that waited in vain, as the job has ended, and is a case again. */
bool put_came_too_late(Put *put, const Job *job, const Plan *said);

/* One job on two loads: put_rival.c */

/* A trips flow sends each trip's load by itself, so there the later day counts and not the later message. */
bool put_yields_to_later_load(const Put *put, const Job *job);

/* Leaves the job on the other load, and keeps this one's claim to it. */
void put_yield(Put *put, Job *job, const Plan *said);

/* A load that loses a job to another trip's, or to a later day's, goes on asking for it until its own plan
 * says otherwise. */
void put_claim_for_loser(Put *put, Job *job);

/* Gives a job that its trip has given up to the latest of those that still ask for it. */
void put_pass_to_rival(Put *put, Job *job);

/* Owners: put_rights.c */

/* For whom the plan speaks where it names this job. */
const char *put_owner_of_named(const Put *put, const char *job);

/* Whether the sender may change this attempt. If not, the message is now a case. */
bool put_check_job_rights(const Put *put, const Job *job);

/* As put_load_and_day, but "another load" for one that the sender may not be told of. */
const char *put_load_for_partner(const Put *put, const char *load, const char *day);

/* Which attempt is meant: put_attempt.c */

/* Whether it is on the put's load, and on its day or a date that is being corrected. */
bool put_job_is_here(const Put *put, const Job *job, const Plan *said);

/* Whether the plan is a file's, and files already had the job on this load and day. */
bool put_job_is_repeated(const Put *put, const Job *job);

/* NULL if the job is new. */
Job *put_attempt_meant(const Put *put, const Plan *said);
