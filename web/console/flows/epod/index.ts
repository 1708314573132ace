import type { Alert } from "../../types";
import type { FlowKind } from "../kinds";
import { startScreens } from "../shared";
import { Board, LeftOpen } from "./board";
import { Conflicts, Drivers, Proofs } from "./lists";
import { JobScreen, LoadScreen } from "./load";
import { ProofScreen } from "./proof";
import { at } from "./words";
import "./dispatch.css";

/** What the key of a driver's result has before the job's id. Any other key starts with a load's id. */
const RESULT_KEY = "job ";

/** What follows that in the key of a change that waits. */
const CLAIM_KEY = /, (job .*|driver)$/;

function addressOf(flow: string, key: string): string {
  if (key.startsWith(RESULT_KEY)) return at.job(flow, key.slice(RESULT_KEY.length));
  return at.load(flow, key.replace(CLAIM_KEY, ""));
}

const SUBJECTS: Record<string, (flow: string, about: string) => string> = {
  conflict: at.proof, lock: at.job, taken: at.job, "job-back": at.job, "load-back": at.load, dropped: at.load,
};

function addressOfAlert({ flow, kind, about }: Alert): string | undefined {
  return SUBJECTS[kind]?.(flow, about);
}

export const epod: FlowKind = {
  kind: "epod",
  label: "Dispatch",
  icon: "board",
  screens: [
    ...startScreens("epod", Board),
    { path: "/epod/:flow/open", view: LeftOpen },
    { path: "/epod/:flow/conflicts", view: Conflicts },
    { path: "/epod/:flow/proofs", view: Proofs },
    { path: "/epod/:flow/drivers", view: Drivers },
    { path: "/epod/:flow/load/:load", view: LoadScreen },
    { path: "/epod/:flow/job/:job", view: JobScreen },
    { path: "/epod/:flow/proof/:id", view: ProofScreen },
  ],
  addressOf,
  addressOfAlert,
};
