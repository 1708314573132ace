/** News of the job in hand. The screen behind it has already moved to where the driver goes next. */
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { IconName } from "../../ui/icon";
import { type Book, findJob, type Notice, phone, save } from "../core/book";
import { Button, Note, Sheet, type Tone } from "./parts";
import { jobAddress, LIST, swap } from "./places";

const STOP = { text: "Do not go on with it.", icon: "close", tone: "bad", ends: true } as const;
const KINDS: Record<Notice["kind"], { title: string; text?: string; icon: IconName; tone: Tone; ends?: true }> = {
  changed: { title: "The office changed this job", icon: "edit", tone: "warn" },
  released: { title: "The office released this job", text: "Start it again to go on.", icon: "lock", tone: "warn" },
  cancelled: { title: "The office cancelled this job", ...STOP },
  removed: { title: "The office took this job off your load", ...STOP },
  failed: { title: "This job was reported as failed", ...STOP },
  closed: { title: "This job was marked complete", icon: "check", tone: "info", ends: true },
  refused: { title: "A result was refused", text: "It is kept in the outbox.", icon: "alert", tone: "bad" },
};

function buzz(): void {
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.([200, 100, 200]);
}

function Told({ book, notice }: { book: Book; notice: Notice }): VNode {
  const { title, text, icon, tone, ends } = KINDS[notice.kind];
  useLayoutEffect(() => {
    const job = findJob(book, notice.job);
    if (phone.open === notice.job && notice.kind !== "refused") swap(job && !ends ? jobAddress(job) : LIST);
    buzz();
  }, [notice]);
  function dismiss(): void {
    book.notices = book.notices.filter((other) => other !== notice);
    void save(book);
  }
  return (
    <Sheet title={title} icon={icon} tone={tone} onClose={dismiss}
      actions={<Button look="main" onClick={dismiss}>OK</Button>}>
      <div><h3>{notice.name}</h3><p>{text}</p></div>
      {notice.details.length > 0 && (
        <Note tone={tone} icon="info">{notice.details.map((detail) => <p key={detail}>{detail}</p>)}</Note>)}
      {notice.captured && (
        <p class="soft">What you had entered is kept{ends && ", and goes to the office as unfinished work"}.</p>)}
    </Sheet>
  );
}

export function NoticeSheet({ book }: { book: Book }): VNode | null {
  const notice = book.notices[0];
  const news = book.news.at(-1);
  useLayoutEffect(() => news && buzz(), [news]);
  return notice ? <Told key={JSON.stringify(notice)} book={book} notice={notice} /> : null;
}
