import type { VNode } from "preact";
import { when } from "../../ui";
import type { Flow, Hour } from "../types";

const handledOrRefused = (hour: Hour): number => hour.handled + hour.refused;

/** All flows' hours added up. */
export function trafficOf(flows: Flow[]): Hour[] {
  const hours = new Map<string, Hour>();
  for (const one of flows.flatMap((flow) => flow.traffic)) {
    const { handled = 0, refused = 0, delivered = 0 } = hours.get(one.hour) ?? {};
    hours.set(one.hour, {
      hour: one.hour,
      handled: handled + one.handled, refused: refused + one.refused, delivered: delivered + one.delivered,
    });
  }
  return [...hours.values()];
}

export function Bars({ hours, top = Math.max(1, ...hours.map(handledOrRefused)) }: {
  hours: Hour[]; top?: number;
}): VNode {
  const height = (n: number): { height: string } => ({ height: n ? `max(2px, ${(100 * n) / top}%)` : "0" });
  return (
    <div class="bars" role="img" aria-label="Messages in each of the last 24 hours">
      {hours.map(({ hour, handled, refused, delivered }) => (
        <div key={hour} title={`${when(hour)}: ${handled} handled, ${refused} refused, ${delivered} delivered`}>
          <i class="refused" style={height(refused)} /><i class="handled" style={height(handled)} />
        </div>
      ))}
    </div>
  );
}

/** The next even number of one figure, or 10, so that the middle line is round too. */
function roundUp(n: number): number {
  const step = 2 * 10 ** Math.floor(Math.log10(n));
  return Math.ceil(n / step) * step;
}

export function Chart({ hours }: { hours: Hour[] }): VNode {
  const top = roundUp(Math.max(4, ...hours.map(handledOrRefused)));
  const clock = new Intl.DateTimeFormat(undefined, { hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  return (
    <div class="chart">
      <div class="scale">{[top, top / 2, 0].map((n) => <span>{n.toLocaleString()}</span>)}</div>
      <Bars hours={hours} top={top} />
      <div class="hours">{hours.map(({ hour }, i) => <span>{i % 4 === 2 && clock.format(new Date(hour))}</span>)}</div>
    </div>
  );
}

export function Legend(): VNode {
  return <small class="legend"><i class="handled" />Handled<i class="refused" />Refused</small>;
}
