/** Small pieces that the screens share. */
import type { ComponentChildren, VNode } from "preact";
import { address, Badge, Icon, type IconName, type Mark, type Problem, Sentence, Tabs, type Tone } from "../ui";
import { useSession } from "./session";
import type { Counts, DeliveryState, MessageState } from "./types";

export const STATES: Record<MessageState | DeliveryState, Mark> = {
  done: { label: "Done", tone: "good" },
  delivered: { label: "Delivered", tone: "good" },
  waiting: { label: "Waiting", tone: "info" },
  held: { label: "Held", tone: "warn" },
  hospital: { label: "In hospital", tone: "bad" },
  filtered: { label: "Filtered", tone: "plain" },
  discarded: { label: "Discarded", tone: "plain" },
};

export const MESSAGE_STATES: MessageState[] = ["done", "waiting", "held", "hospital", "filtered", "discarded"];

/** The API counts up to this, and in a list of arrivals up to the second. */
const CAP = 100_000;
export const LIST_CAP = 1000;

export function capped(n: number, cap = CAP): string {
  return `${n.toLocaleString()}${n === cap ? "+" : ""}`;
}

export function sum<T>(items: T[], of: (item: T) => number): number {
  return items.reduce((total, item) => total + of(item), 0);
}

export function State({ state }: { state: MessageState | DeliveryState }): VNode {
  return <Badge {...STATES[state]} />;
}

/** In a choice among partners. */
export const US = "Our own systems";

/** Whose something is. Our own has no mark, and nor has what a partner sees of itself. */
export function Whose({ partner }: { partner: string | null }): VNode | null {
  return useSession().mayRead && partner ? <Badge>{partner}</Badge> : null;
}

export function Count({ n, href, tone }: { n: number; href: string; tone?: Tone }): VNode {
  return <a href={href} class={n === 0 ? "faint" : tone && `toned ${tone}`}>{capped(n)}</a>;
}

/** Messages by state, leaving out the states that have none. */
export function Tally({ counts, cap, href }: {
  counts: Counts; cap?: number; href?: (state: MessageState) => string;
}): VNode {
  const present = MESSAGE_STATES.filter((state) => counts[state]), { mayRead } = useSession();
  // A partner has never seen the hospital.
  const word = (state: MessageState): string => (state === "hospital" && !mayRead ? "Refused" : STATES[state].label);
  return (
    <span class="row">
      {present.map((state) => (
        <a key={state} class={`badge ${STATES[state].tone}`} href={href?.(state)}>
          {capped(counts[state] ?? 0, cap)} {word(state).toLowerCase()}
        </a>
      ))}
      {present.length === 0 && <span class="faint">No messages</span>}
    </span>
  );
}

export function Problems({ problems }: { problems: Problem[] }): VNode | null {
  if (problems.length === 0) return null;
  return (
    <ul class="problems">
      {problems.map(({ severity, line, field, message }) => (
        <li class={severity === "error" ? "bad" : "warn"}>
          <Icon name="alert" />
          <span>
            {field && <strong>{field}: </strong>}<Sentence text={message} />
            {!!line && <span class="faint"> (line&nbsp;{line})</span>}
          </span>
        </li>
      ))}
    </ul>
  );
}

/** One line of a list: what it is, more about it, and what can be done. */
export function Item({ icon, tone, title, actions, children }: {
  icon: IconName; tone: Tone; title: ComponentChildren; actions?: ComponentChildren; children?: ComponentChildren;
}): VNode {
  return (
    <li class="item">
      <span class={`mark ${tone}`}><Icon name={icon} /></span>
      <div class="grow"><h3>{title}</h3><div class="more">{children}</div></div>
      {actions && <div class="row">{actions}</div>}
    </li>
  );
}

/** Narrows the screen at `parts` to one flow. */
export function FlowFilter({ parts, flow, all }: {
  parts: string[]; flow: string | null; all?: boolean;
}): VNode | null {
  const names = useSession().flows.map(({ name }) => name);
  if (names.length < 2) return null;
  const tabs = [...(all ? [null] : []), ...names].map((name) => (
    { label: name ?? "All flows", href: address(parts, { flow: name }), current: name === flow }));
  return <Tabs pills tabs={tabs} />;
}
