import type { VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Icon, type IconName } from "../../ui/icon";
import { capital } from "../../ui/text";
import { type Book, type Draft, statusOf } from "../core/book";
import { draftOf, unsettled, validSignature } from "../core/draft";
import { isOpen, type Job, linesOf, nameOf } from "../core/plan";
import { followPosition } from "../core/position";
import { Details } from "./details";
import { Frame } from "./frame";
import { Items } from "./items";
import { NewsStrip } from "./news";
import { Photos } from "./photos";
import { jobAddress, LIST, swap, type Tab, TABS } from "./places";
import { Sign } from "./sign";
import { kindOf } from "./words";

export interface JobProps { book: Book; job: Job; draft: Draft }

const VIEWS = { details: Details, items: Items, photos: Photos, sign: Sign };

function Tabs({ job, draft, tab }: JobProps & { tab: Tab }): VNode {
  const lines = linesOf(job);
  const tabs: Record<Tab, [string, IconName, boolean]> = {
    details: ["Details", "pin", false],
    items: [kindOf(job).items, job.type === "S" ? "tool" : "box",
      lines.length > 0 && unsettled(draft, lines).length === 0],
    photos: ["Photos", "camera", draft.photos.length > 0],
    sign: ["Sign", "edit", Boolean(validSignature(draft) && draft.signer)],
  };
  return (
    <nav class="tabs">
      {TABS.map((name) => (
        <button key={name} type="button" aria-current={name === tab} onClick={() => swap(jobAddress(job, name))}>
          <Icon name={tabs[name][1]} />{tabs[name][0]}
          {tabs[name][2] && <span class="tick"><Icon name="check" /></span>}
        </button>
      ))}
    </nav>
  );
}

export function JobScreen({ book, job, tab }: { book: Book; job: Job; tab: Tab }): VNode {
  const status = statusOf(book, job);
  const started = status === "I";
  useEffect(() => (isOpen(status) ? followPosition() : undefined), [isOpen(status)]);
  const props = { book, job, draft: draftOf(book, job) };
  const View = VIEWS[started ? tab : "details"];
  const reference = `${capital(kindOf(job).noun)} ${job.id}`;
  const [title, subtitle] = View === Details ? [reference, `Load ${job.load}`] : [nameOf(job), reference];
  return (
    <Frame book={book} title={title} subtitle={subtitle} onBack={() => swap(LIST)}>
      {View !== Sign && <NewsStrip book={book} />}
      <View {...props} />
      {started && <Tabs {...props} tab={tab} />}
    </Frame>
  );
}
