/** What stands in for content that is absent, on its way or out of reach. */
import type { ComponentChildren, VNode } from "preact";
import { ApiError } from "./api";
import { Button } from "./button";
import { Icon, type IconName } from "./icon";
import type { Load } from "./load";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

export function Empty({ icon = "inbox", title, children }: {
  icon?: IconName; title: string; children?: ComponentChildren;
}): VNode {
  return <div class="empty"><Icon name={icon} /><h3>{title}</h3>{children && <p>{children}</p>}</div>;
}

export function Loading(): VNode {
  return <div class="loading" role="progressbar" aria-label="Loading"><i /><i /><i /></div>;
}

export function Notice({ tone, action, children }: {
  tone: Tone; action?: ComponentChildren; children: ComponentChildren;
}): VNode {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : undefined}>
      <Icon name={tone === "good" ? "good" : tone === "bad" || tone === "warn" ? "alert" : "info"} />
      <div class="grow">{children}</div>
      {action}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry?: () => void }): VNode {
  const problems = error instanceof ApiError ? error.problems : [];
  return (
    <Notice tone="bad" action={retry && <Button small onClick={retry}>Try again</Button>}>
      {error.message}
      {problems.length > 0 && <ul>{problems.map((one) => <li>{one.field && `${one.field}: `}{one.message}</li>)}</ul>}
    </Notice>
  );
}

/** If a later reading fails, the earlier one stays, under the reason. */
export function Loaded<T>({ load, children }: { load: Load<T>; children: (data: T) => ComponentChildren }): VNode {
  return (
    <>
      {load.error && <Failure error={load.error} retry={load.reload} />}
      {load.data === undefined ? !load.error && <Loading /> : children(load.data)}
    </>
  );
}
