/** The dialogs that change a load, or where a job is and how it stands. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import {
  Button, count, DialogButton, Field, FormDialog, go, type Listing, path, Select, send, Time, useLoad,
} from "../../../ui";
import type { Party } from "../../types";
import { IN_A_ROW } from "../shared";
import { changeLoad, Edit, ifUnchanged, makeLoad, moveJob, redated } from "./changes";
import type { Job, LoadInDetail, Lock, Plan, Status } from "./types";
import { at, attemptTarget, dayInWords, folded, isOpen, loadTarget, STATUSES, trailToBoard } from "./words";

export interface Props {
  flow: string;
  detail: LoadInDetail;
}

function LoadFields({ flow, plan }: { flow: string; plan: Partial<Plan> }): VNode {
  const { data } = useLoad<Listing<Party>>(path`flows/${flow}/drivers?limit=200`);
  const [opened] = useState(plan), [driver, setDriver] = useState(plan.driver ?? "");
  const names = data?.items.filter(({ disabled }) => !disabled).map(({ name }) => name) ?? [];
  const unknown = data && !data.next && !names.some((name) => folded(name).startsWith(folded(driver))) && driver.trim();
  return (
    <>
      <Field label="Driver" name="driver" list="drivers" value={driver}
        onInput={(event) => setDriver(event.currentTarget.value)}
        hint={unknown ? "No user of that name drives for this flow." : "Leave it empty to decide later."} />
      <datalist id="drivers">{names.map((name) => <option key={name} value={name} />)}</datalist>
      <div class="row pair">
        <Field label="Vehicle" name="vehicle" defaultValue={opened.vehicle} />
        <Field label="Date" name="date" type="date" defaultValue={opened.date} />
      </div>
    </>
  );
}

export function NewLoad({ flow, date }: { flow: string; date: string }): VNode {
  const make = async ({ id = "", ...values }: Record<string, string>): Promise<string> => {
    await makeLoad(flow, id.trim(), { ...values, jobs: [] });
    go(at.load(flow, id.trim()));
    return `Made the load ${id}.`;
  };
  return (
    <DialogButton text="New load" look={{ kind: "primary", icon: "plus" }} title="New load" submit="Make the load"
      action={make}>
      <Field label="Load id" name="id" required pattern=".*\S.*" />
      <LoadFields flow={flow} plan={{ date }} />
    </DialogButton>
  );
}

export function EditLoad({ flow, detail: { id, load } }: Props): VNode {
  const [edit, setEdit] = useState<Edit<Plan>>();
  const save = (typed: Partial<Plan>): Promise<string> =>
    changeLoad(flow, id, (now) => redated(now, edit!.merge(typed, now))).then(() => "Saved the load.");
  return (
    <>
      <Button icon="edit" label="Edit load" onClick={() => setEdit(new Edit(load))}>Edit</Button>
      {edit && (
        <FormDialog title={`Edit ${id}`} submit="Save" action={save} onClose={() => setEdit(undefined)}>
          <LoadFields flow={flow} plan={load} />
          {load.date && !load.jobs.every(isOpen) && (
            <p class="soft">With a later date, the jobs that have ended stay on {dayInWords(load.date)}.</p>
          )}
        </FormDialog>
      )}
    </>
  );
}

export function DeleteLoad({ flow, detail }: Props): VNode {
  const { id, load } = detail, open = load.jobs.filter(isOpen).length, ended = load.jobs.length - open;
  const remove = async (): Promise<string> => {
    await send("DELETE", loadTarget(flow, id), undefined, ifUnchanged(detail));
    go(trailToBoard(flow, load.date)[0]!.href);
    return `Deleted the load ${id}.`;
  };
  return (
    <DialogButton text="Delete" look={{ icon: "trash" }} title={`Delete ${id}?`} submit="Delete the load" danger
      action={remove}>
      {ended === 0 ? <p>It leaves the board and the driver's phone, with {count(open, "job")}.</p> : (
        <p>
          It leaves the driver's phone, with {count(open, "open job")}. It stays on the board
          for {count(ended, "job that has", "jobs that have")} ended.
        </p>
      )}
    </DialogButton>
  );
}

export function ReleaseLoad({ flow, detail: { id, load } }: Props): VNode {
  return (
    <DialogButton text="Take off driver" title={`Take ${id} off ${load.driver}?`} submit="Take it off" danger
      action={() => send("POST", `${loadTarget(flow, id)}/release`).then(() => `${id} has no driver now.`)}>
      <p>Every lock is released, and the load leaves the phone. You can then give it to another driver.</p>
    </DialogButton>
  );
}

export function releaseJob(flow: string, job: Job): Promise<string> {
  return send("POST", attemptTarget(flow, job, "release")).then(() => `Released the job ${job.id}.`);
}

export function Holder({ lock }: { lock: Lock }): VNode {
  return <><strong>{lock.holder}</strong> has had it locked since <Time at={lock.since} />.</>;
}

export function ReleaseJob({ flow, job, lock }: { flow: string; job: Job; lock: Lock }): VNode {
  return (
    <DialogButton text="Release" look={{ small: true }} title={`Release ${lock.job}?`} submit="Release the job"
      action={() => releaseJob(flow, job)}>
      <p>
        <Holder lock={lock} /> It becomes pending, so that you can change it. If the driver ends it before the phone
        hears of a change, you get a conflict to settle.
      </p>
    </DialogButton>
  );
}

function StatusChoice({ choices }: { choices: Status[] }): VNode {
  const [chosen, setChosen] = useState<string>();
  const options = choices.map((status) => STATUSES[status].label);
  return <Select label="Status" name="label" options={options} value={chosen ?? options[0]} onChange={setChosen} />;
}

/** Without `job` it sets that of every open one. */
export function SetStatus({ flow, detail: { id, load }, job }: Props & { job?: Job }): VNode {
  const choices = (["X", "C", "P"] as const).filter((status) => status !== job?.status);
  const what = job ? job.id : count(load.jobs.filter(isOpen).length, "open job");
  const set = async ({ label = "" }: Record<string, string>): Promise<string> => {
    const status = choices.find((one) => STATUSES[one].label === label);
    await send("POST", job ? attemptTarget(flow, job, "status") : `${loadTarget(flow, id)}/status`, { status });
    return `Marked ${what} as ${label.toLowerCase()}.`;
  };
  return (
    <DialogButton text={job ? "Status" : "Set all open jobs"} look={job ? IN_A_ROW : { small: true }}
      title={`Set the status of ${what}`} submit="Set status" action={set}>
      <StatusChoice choices={choices} />
      <p class="soft">It overrides a driver's lock, makes no proof, and goes on the audit trail.</p>
    </DialogButton>
  );
}

function OtherLoads({ flow, detail: { id, load } }: Props): VNode {
  const { data } = useLoad<Listing<LoadInDetail>>(path`flows/${flow}/loads?date=${load.date ?? ""}&limit=100`);
  const options = data?.items.filter((other) => other.id !== id).map(({ id, load: { driver, jobs, date } }) => (
    <option key={id} value={id}>{driver ?? "No driver"}, {count(jobs.length, "job")}, {dayInWords(date)}</option>));
  return <datalist id="other-loads">{options}</datalist>;
}

export function MoveJob({ job, ...props }: Props & { job: Job }): VNode {
  const words = isOpen(job)
    ? { text: "Move", submit: "Move the job", done: "Moved the job", hint: "Any load, of any day. The job goes last." }
    : { text: "Try again", submit: "Plan a new attempt", done: "Added a new attempt at",
      hint: "Another load, of this day or a later one. This attempt stays here." };
  const move = ({ to = "" }: Record<string, string>): Promise<string> =>
    moveJob(props.flow, job.id, props.detail, to.trim()).then(() => `${words.done} ${job.id} to ${to}.`);
  return (
    <DialogButton text={words.text} look={IN_A_ROW} title={`${words.text}: ${job.id}`} submit={words.submit}
      action={move}>
      <Field label="To load" name="to" list="other-loads" required pattern=".*\S.*" hint={words.hint} />
      <OtherLoads {...props} />
    </DialogButton>
  );
}

export function RemoveJob({ flow, detail, job: { id } }: Props & { job: Job }): VNode {
  const without = (plan: Plan): Plan => ({ ...plan, jobs: plan.jobs.filter((job) => job.id !== id) });
  return (
    <DialogButton text="Remove" look={IN_A_ROW} title={`Take ${id} off the load?`} submit="Remove the job" danger
      action={() => changeLoad(flow, detail.id, without).then(() => `Removed the job ${id}.`)}>
      <p>It leaves the driver's phone. To keep it on the load, set its status to cancelled instead.</p>
    </DialogButton>
  );
}
