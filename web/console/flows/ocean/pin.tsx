/** Choosing a call by hand. */
import type { VNode } from "preact";
import { ActionButton, Badge, DialogButton, type Listing, Loaded, useLoad, when, withQuery } from "../../../ui";
import { useSession } from "../../session";
import { submit } from "../shared";
import type { Call, End, Leg, Move } from "./types";
import { api, day, stay, voyageOf } from "./words";

interface PinProps {
  flow: string;
  leg: Leg;
  end: End;
}

/** An empty `call` takes the pin out. */
export function postPin(flow: string, { container, delta }: Pick<Leg, "container" | "delta">, pin: {
  load_time?: string; end: End; call: string;
}, sealed = false): Promise<string> {
  const figures = sealed ? "Sealed figures stay as they are." : "The figures follow in a moment.";
  const done = `${pin.call ? `Pinned to ${pin.call}` : "Took the pin out"}. ${figures}`;
  return submit("POST", api(flow, "pins"), done, { ...(container ? { container } : { delta }), ...pin });
}

function setPin({ flow, leg, end }: PinProps, call: string): Promise<string> {
  return postPin(flow, leg, { load_time: leg.origin?.time, end, call });
}

function comesAfter(call: Call, other: Call): boolean {
  return call.actual_arrival && other.actual_arrival ? call.actual_arrival > other.actual_arrival
    : call.arrival > other.arrival;
}

/** A destination that the rules chose is chosen afresh for another origin, so only a pinned one is in the way. */
function fits(call: Call, { origin, destination }: Leg, end: End): boolean {
  if (end === "destination") return !origin?.call || comesAfter(call, origin.call);
  return destination?.rule !== "pinned" || !destination.call || comesAfter(destination.call, call);
}

function Choices({ flow, leg, end, move }: PinProps & { move: Move }): VNode {
  const load = useLoad<Listing<Call>>(withQuery(api(flow, "vessels", leg.vessel, "calls"), { around: move.time }));
  const gap = (call: Call): number => Math.abs(Date.parse(call.actual_arrival ?? call.arrival) - Date.parse(move.time));
  const items = load.data?.items.filter((call) => fits(call, leg, end)) ?? [];
  return (
    <Loaded load={load}>{() => (items.length === 0
      ? <p>{leg.vessel} has no fitting call within 30 days of that. Send its schedule first.</p>
      : (
        <div class="calls" role="radiogroup" aria-label="Calls, nearest first">
          {[...items].sort((a, b) => gap(a) - gap(b)).map((call) => (
            <label key={call.id}>
              <input type="radio" name="call" value={call.id} aria-label={call.id} required />
              <span class="grow">
                <strong>{call.site}</strong> · {call.id}{voyageOf(call, end) && ` · voyage ${voyageOf(call, end)}`}
                <small>{stay(call)}</small>
              </span>
              {call.id === move.call?.id && <Badge tone="good">Chosen</Badge>}
              {call.id === move.runner_up?.id && <Badge>Runner-up</Badge>}
            </label>
          ))}
        </div>
      ))}
    </Loaded>
  );
}

/** A pin finds its leg by the load, and a destination counts only after an origin. */
export function Pin(props: PinProps): VNode | null {
  const { leg, end } = props, move = leg[end];
  if (!useSession().mayOperate || !move || !leg.origin || !leg.vessel || (end === "destination" && !leg.origin.call)) {
    return null;
  }
  const causes = leg.exceptions.filter((group) => group.end === end).map(({ code }) => code);
  if (causes.includes("sealed") || causes.includes("too-many-units")) return null;
  const pin = ({ call }: Record<string, string>): Promise<string> =>
    (call ? setPin(props, call) : Promise.reject(new Error("Choose a call.")));
  return (
    <>
      {(move.rule === "pinned" || causes.includes("bad-pin")) && (
        <ActionButton small action={() => setPin(props, "")}>Take the pin out</ActionButton>
      )}
      <DialogButton text={move.call ? "Pin another call" : "Pin a call"} look={{ small: true, icon: "pin" }}
        title={`Pin the ${end} of ${leg.container ?? leg.delta}`} submit="Pin" action={pin}>
        <p class="soft">
          {end === "origin" ? "Loaded" : "Discharged"} at {move.site}, {move.date ? day(move.date) : when(move.time)}.
          The call that you choose overrides the rules in every later run.
        </p>
        <Choices {...props} move={move} />
      </DialogButton>
    </>
  );
}
