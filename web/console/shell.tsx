import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { ActionButton, apiEvents, Empty, go, Icon, match, request, useLocation } from "../ui";
import { Account } from "./account";
import { sectionsFor } from "./screens";
import { useSession } from "./session";

async function signOut(): Promise<void> {
  await request("session", { method: "DELETE" });
  apiEvents.dispatchEvent(new Event("signed-out"));
}

/** A screen starts afresh for another subject, but not for another of its tabs. */
function keyOf(params: Record<string, string>): string {
  return JSON.stringify({ ...params, tab: undefined });
}

function searchOnSlash(event: KeyboardEvent): void {
  const typing = (event.target as Element).closest("input, textarea, select, dialog");
  if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const box = document.querySelector<HTMLElement>(".finder input");
  if (box) box.focus();
  else go("#/search");
}

export function Shell(): VNode {
  const session = useSession(), sections = sectionsFor(session);
  const { pathname, query } = useLocation();
  const found = match([...sections.flatMap(({ screens }) => screens), { path: "/account", view: Account }], pathname);
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [pathname]);
  useEffect(() => {
    if (session.mayRead) addEventListener("keydown", searchOnSlash);
    return () => removeEventListener("keydown", searchOnSlash);
  }, [session.mayRead]);

  return (
    <div class="shell">
      <aside>
        <a class="brand" href="#/"><img src="assets/logo.svg" alt="" width="26" height="26" /><span>Crossdock</span></a>
        <nav aria-label="Main">
          {sections.map(({ label, icon, screens }) => (
            <a key={label} href={`#${screens[0]?.path}`} aria-current={!!found && screens.includes(found.screen)}>
              <Icon name={icon} /><span>{label}</span>
            </a>
          ))}
        </nav>
        <footer>
          <a class="me grow" href="#/account" aria-label="Your account">
            <b>{[...session.name][0]}</b><span>{session.name}<small>{session.partner ?? session.role}</small></span>
          </a>
          <ActionButton kind="quiet" small icon="leave" label="Sign out" action={signOut} />
        </footer>
      </aside>
      <main ref={main} tabIndex={-1}>
        {found ? <found.screen.view key={keyOf(found.params)} params={found.params} query={query} /> : (
          <Empty icon="search" title="There is nothing at this address">
            It may be mistyped, or not be open to you. <a href="#/">Go to the start.</a>
          </Empty>
        )}
      </main>
    </div>
  );
}
