import type { JSX, VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { address, Button, Empty, Failure, go, Icon, Loading, Notice, Page, type ScreenProps } from "../../ui";
import { kindOf } from "../flows/kinds";
import { to } from "../links";
import { useSession } from "../session";
import { useHunt } from "./finding";
import { Summary, Timeline } from "./timeline";

function Results({ q, partial }: { q: string; partial: boolean }): VNode {
  const { finding, error, looking, again, lookFurther } = useHunt(q, partial);
  const found = finding?.arrivals.length ? finding : undefined, session = useSession();
  return (
    <>
      {found && (
        <div>
          <p class="answer"><Summary finding={found} /></p>
          <p class="soft">
            {found.partial ? `These references contain “${q}”.` : (
              <>An exact match. <a href={address(["search"], { q, partial: true })}>Show all that contain “{q}”</a></>
            )}
          </p>
        </div>
      )}
      {session.flows.map(({ name }) => {
        const Found = kindOf(session, name)?.Found;
        return Found && <Found key={name} flow={name} q={q} />;
      })}
      {found && <Timeline finding={found} />}
      {error && <Failure error={error} retry={again} />}
      {looking && <Loading />}
      {!looking && !error && !found && (
        <div class="card unfound">
          <Empty icon="search" title={`Nothing has a reference with “${q}”`}>
            Every flow that you may see was searched, refused data included. Try a shorter part of it.
          </Empty>
        </div>
      )}
      {!looking && found && (found.next ?? found.more) && (
        <Notice tone="info" action={found.next && <Button small onClick={lookFurther}>Look further back</Button>}>
          There may be more. A longer reference narrows it down.
        </Notice>
      )}
    </>
  );
}

export function Search({ query }: ScreenProps): VNode {
  const q = query.get("q") ?? "", partial = query.has("partial");
  const box = useRef<HTMLInputElement>(null), [asked, setAsked] = useState(0);
  useEffect(() => {
    if (box.current) box.current.value = q;
    box.current?.focus();
  }, [q]);
  const search = (event: JSX.TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    setAsked(asked + 1);
    go(to.search(box.current?.value.trim() ?? ""));
  };
  return (
    <Page title="Search">
      <form class="finder" role="search" onSubmit={search}>
        <Icon name="search" />
        <input ref={box} type="search" aria-label="Reference" spellcheck={false}
          placeholder="A waybill, house, order, trip, container or file name" />
        <Button submit kind="primary">Find</Button>
      </form>
      {q ? <Results key={`${asked} ${partial} ${q}`} q={q} partial={partial} /> : (
        <Empty icon="search" title="Where is it?">
          Any part of a reference will do, with or without its hyphens. Press <kbd>/</kbd> on any screen to come here.
        </Empty>
      )}
    </Page>
  );
}
