/** Every view has an address, after the # of the page's own. */
import type { FunctionComponent } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { type Query, withQuery } from "./api";

export interface ScreenProps<Name extends string = never> {
  params: Record<Name, string>;
  query: URLSearchParams;
}

export interface Screen {
  /** Such as "/flows/:flow". */
  path: string;
  view: FunctionComponent<ScreenProps<string>>;
}

/** address(["flows", name], {state: "held"}) is "#/flows/NAME?state=held". */
export function address(parts: (string | number)[], query: Query = {}): string {
  return withQuery(`#/${parts.map(encodeURIComponent).join("/")}`, query);
}

export function go(to: string): void {
  location.hash = to;
}

export function useLocation(): { pathname: string; query: URLSearchParams } {
  const [, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [pathname, ...query] = location.hash.slice(1).split("?");
  return { pathname: pathname || "/", query: new URLSearchParams(query.join("?")) };
}

export function match(screens: Screen[], pathname: string): { screen: Screen; params: Record<string, string> } | null {
  for (const screen of screens) {
    const found = new RegExp(`^${screen.path.replace(/:(\w+)/g, "(?<$1>[^/]+)")}$`).exec(pathname);
    // Unlike decodeURIComponent, URLSearchParams bears with a stray percent sign.
    const pairs = Object.entries(found?.groups ?? {}).map(([name, value]) => `${name}=${value}`);
    if (found) return { screen, params: Object.fromEntries(new URLSearchParams(pairs.join("&"))) };
  }
  return null;
}
