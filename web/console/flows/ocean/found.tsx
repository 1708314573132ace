/** What Search shows of an ocean flow: the legs of a container, and OTTs. */
import type { VNode } from "preact";
import { Badge, Card, type Listing, useLoad, withQuery } from "../../../ui";
import { LegSentence } from "./box";
import { sentenceOf } from "./ott";
import type { Leg, Ott } from "./types";
import { api, at, mayBeContainer } from "./words";

export function Found({ flow, q }: { flow: string; q: string }): VNode | null {
  const otts = useLoad<Listing<Ott>>(withQuery(api(flow, "otts"), { id: q, limit: 5 })).data?.items ?? [];
  const legs = useLoad<Listing<Leg>>(mayBeContainer(q) ? api(flow, "containers", q) : null).data?.items ?? [];
  const found = [
    ...legs.slice(0, 1).map((leg) => (
      { name: leg.container, href: at.box(flow, leg), words: <LegSentence flow={flow} legs={legs} /> })),
    ...otts.map((ott) => ({ name: ott.id, href: at.ott(flow, ott.id), words: sentenceOf(ott) })),
  ];
  if (found.length === 0) return null;
  return (
    <Card flush title="In Ocean">
      <ul class="items found">
        {found.map(({ name, href, words }) => (
          <li class="subject" key={href}>
            <h3 class="row"><a href={href}>{name}</a><Badge>{flow}</Badge></h3><p>{words}</p>
          </li>
        ))}
      </ul>
    </Card>
  );
}
