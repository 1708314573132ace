import type { Alert } from "../../types";
import type { FlowKind } from "../kinds";
import { startScreens } from "../shared";
import { Board, LeftOpen } from "./board";
import { Conflicts, Drivers, Proofs } from "./lists";
import { JobScreen, LoadScreen } from "./load";
import { ProofScreen } from "./proof";
import { at } from "./words";
import "./dispatch.css";

/** What the key of a driver's result has before the job's id. Any other key is a load's id. */
const RESULT_KEY = "job ";

function addressOf(flow: string, key: string): string {
  return key.startsWith(RESULT_KEY) ? at.job(flow, key.slice(RESULT_KEY.length)) : at.load(flow, key);
}

function addressOfAlert({ flow, kind, about }: Alert): string | undefined {
  return kind === "conflict" ? at.proof(flow, about) : kind === "lock" ? at.job(flow, about) : undefined;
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
