import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { ActionButton, apiEvents, Empty, Icon, match, request, useLocation } from "../ui";
import { sectionsFor } from "./screens";
import { useSession } from "./session";

async function signOut(): Promise<void> {
  await request("session", { method: "DELETE" });
  apiEvents.dispatchEvent(new Event("signed-out"));
}

export function Shell(): VNode {
  const session = useSession(), sections = sectionsFor(session);
  const { pathname, query } = useLocation();
  const found = match(sections.flatMap((section) => section.screens), pathname);
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [pathname]);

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
          <ActionButton kind="quiet" small icon="leave" label="Sign out" action={signOut} />
        </footer>
      </aside>
      <main ref={main} tabIndex={-1}>
        {found ? <found.screen.view key={pathname} params={found.params} query={query} /> : (
          <Empty icon="search" title="There is nothing at this address">
            It may be mistyped, or not be open to you. <a href="#/">Go to the start.</a>
          </Empty>
        )}
      </main>
    </div>
  );
}
