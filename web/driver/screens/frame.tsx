/** The bar above every screen, with the count of what waits to be sent. */
import type { VNode } from "preact";
import { Icon } from "../../ui/icon";
import { type Book, phone, waiting } from "../core/book";
import { Button, type Parent } from "./parts";
import { OUTBOX, SIGN_ON } from "./places";

function QueueCount({ book }: { book: Book }): VNode {
  const n = waiting(book).length;
  const refused = book.queue.length - n;
  const label = `${n} to send${refused ? `, ${refused} refused` : ""}`;
  return (
    <a class="queue" href={OUTBOX} aria-label={label}>
      <span class={refused ? "refused" : n ? "waiting" : ""}>
        <Icon name={refused ? "alert" : n ? "upload" : "check"} />{book.queue.length}
      </span>
    </a>
  );
}

function Trouble({ book }: { book: Book }): VNode | null {
  if (phone.storage === "failing") {
    return <p class="strip bad" role="alert"><Icon name="alert" />Not saved. Free some space on the phone.</p>;
  }
  if (book.expired) {
    return (
      <a class="strip warn" href={SIGN_ON} aria-label="Sign on again">
        <Icon name="lock" /><span class="grow">Your sign-on has expired. <u>Sign on again</u> to send your work.</span>
      </a>
    );
  }
  if (phone.reachable) return null;
  return <p class="strip plain" role="status"><Icon name="offline" />No signal. Your work is saved.</p>;
}

export function Frame({ book, title, subtitle, onBack, children }: Parent & {
  book: Book; title: string; subtitle: string; onBack?: () => void;
}): VNode {
  return (
    <>
      <header class="bar">
        {onBack && <Button look="quiet" icon="left" label="Back" onClick={onBack} />}
        <div class="grow"><h1>{title}</h1><p>{subtitle}</p></div>
        <QueueCount book={book} />
      </header>
      <Trouble book={book} />
      {children}
    </>
  );
}
