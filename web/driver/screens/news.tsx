/** What the office has done to the list. It interrupts nothing, and stays in view until it is read. */
import type { VNode } from "preact";
import { Icon } from "../../ui/icon";
import { type Book, type News, save } from "../core/book";
import { Button, Note } from "./parts";
import { LIST } from "./places";

const NAMES_SHOWN = 4;
const KINDS: Record<News["kind"], string> = {
  cancelled: "Cancelled",
  removed: "Taken off",
  closed: "Marked complete",
  failed: "Reported as failed",
  added: "Added",
  reopened: "To do again",
  moved: "Moved to another load",
  reordered: "In a new order",
};

function listed(names: string[]): string {
  const more = names.length - NAMES_SHOWN;
  return more > 1 ? `${names.slice(0, NAMES_SHOWN).join(", ")} and ${more} more` : names.join(", ");
}

export function NewsCard({ book }: { book: Book }): VNode {
  function dismiss(): void {
    book.news = [];
    void save(book);
  }
  return (
    <aside class="news">
      <Note tone="warn" icon="edit">
        <h3>The office changed your jobs</h3>
        {Object.entries(KINDS).map(([kind, label]) => {
          const names = book.news.filter((news) => news.kind === kind).map((news) => news.name);
          return names.length > 0 && <p key={kind}><strong>{label}:</strong> {listed(names)}</p>;
        })}
        <Button onClick={dismiss}>OK</Button>
      </Note>
    </aside>
  );
}

/** For the screens that the list is behind. */
export function NewsStrip({ book }: { book: Book }): VNode | null {
  return book.news.length === 0 ? null : (
    <a class="strip warn" href={LIST} aria-label="See the changes">
      <Icon name="edit" /><span class="grow">The office changed your jobs. <u>See the changes</u></span>
    </a>
  );
}
