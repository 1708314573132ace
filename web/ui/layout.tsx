import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";
import { Icon } from "./icon";
import type { Tone } from "./states";

export interface Link {
  label: string;
  href: string;
}

interface Section {
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

/** `sentence` answers the screen's question. `trail` is the screens above this one. */
export function Page({ title, badge, sentence, trail = [], actions, children }: Section & {
  title: string; badge?: ComponentChildren; sentence?: ComponentChildren; trail?: Link[];
}): VNode {
  useEffect(() => void (document.title = `${title} · Crossdock`), [title]);
  return (
    <div class="page">
      <header>
        <div class="grow">
          {trail.length > 0 && (
            <nav class="trail" aria-label="Above this">
              {trail.map((link) => <><a href={link.href}>{link.label}</a><Icon name="right" /></>)}
            </nav>
          )}
          <div class="row"><h1>{title}</h1>{badge}</div>
          {sentence && <p class="lead">{sentence}</p>}
        </div>
        {actions && <div class="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

/** `flush` is for a table or a list, which reaches the edges. */
export function Card({ title, note, flush, actions, children }: Section & {
  title?: ComponentChildren; note?: ComponentChildren; flush?: boolean;
}): VNode {
  return (
    <section class="card">
      {title && (
        <header>
          <div class="grow"><h2>{title}</h2>{note && <p class="soft">{note}</p>}</div>
          {actions && <div class="row">{actions}</div>}
        </header>
      )}
      <div class={flush ? "flush" : "body stack"}>{children}</div>
    </section>
  );
}

/** How something stands. Spread it on a Badge. */
export interface Mark {
  tone: Tone;
  label: string;
}

export function Badge({ tone = "plain", label, children }: Partial<Mark> & { children?: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{label}{children}</span>;
}

/** Each tab is an address. `pills` is the lighter look, for a filter. */
export function Tabs({ tabs, pills }: { tabs: (Link & { current: boolean })[]; pills?: boolean }): VNode {
  return (
    <nav class={pills ? "pills" : "tabs"}>
      {tabs.map((tab) => <a key={tab.label} href={tab.href} aria-current={tab.current}>{tab.label}</a>)}
    </nav>
  );
}

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="facts">
      {Object.entries(facts).map(([name, value]) => <div key={name}><dt>{name}</dt><dd>{value}</dd></div>)}
    </dl>
  );
}
