import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useLocation } from "../../ui/router";
import { type Book, findJob, phone, phoneEvents } from "../core/book";
import { isSignedOn } from "../core/session";
import { JobScreen } from "./job";
import { JobList } from "./list";
import { NoticeSheet } from "./notice";
import { Outbox } from "./outbox";
import { Stop } from "./parts";
import { LIST, OUTBOX, SIGN_ON, swap, TABS } from "./places";
import { type Invitation, SignOn } from "./sign-on";

/** What a link from the office carries. It leaves the address at once, since it may hold a token. */
export function takeInvitation(): Invitation | undefined {
  const given = new URLSearchParams(location.hash.slice(1));
  if (location.hash.startsWith("#/") || !given.has("site")) return undefined;
  history.replaceState(null, "", LIST);
  return { site: given.get("site") ?? "", user: given.get("user") ?? "", token: given.get("token") ?? "" };
}

function Screen({ book, path, query }: { book: Book; path: string; query: URLSearchParams }): VNode {
  const key = query.get("id") ?? "";
  const job = findJob(book, key);
  const lost = query.has("id") && !job;
  useLayoutEffect(() => {
    phone.open = job && key;
    if (lost) swap(LIST);
    return () => { phone.open = undefined; };
  }, [key, lost]);
  const tab = TABS.find((name) => name === query.get("tab")) ?? "details";
  if (job) return <JobScreen key={key} book={book} job={job} tab={tab} />;
  return path === OUTBOX ? <Outbox book={book} /> : <JobList book={book} />;
}

export function App({ invited }: { invited?: Invitation }): VNode {
  const [invitation, setInvitation] = useState(invited);
  const [, setTurn] = useState(0);
  useLayoutEffect(() => {
    phoneEvents.addEventListener("change", () => setTurn((turn) => turn + 1));
    addEventListener("hashchange", () => setInvitation(takeInvitation()));
  }, []);
  const { pathname, query } = useLocation();
  const path = `#${pathname}`;
  const { book } = phone;

  if (phone.storage === "displaced") {
    return <Stop title="The app is open in another window" action="Use it here">Your work carries on there.</Stop>;
  }
  if (!book || path === SIGN_ON || (invitation && (invitation.token || !isSignedOn(invitation)))) {
    const done = (): void => {
      setInvitation(undefined);
      swap(LIST);
    };
    return <SignOn key={JSON.stringify(invitation)} invitation={invitation} onDone={done} />;
  }
  return <><Screen book={book} path={path} query={query} /><NoticeSheet book={book} /></>;
}
