import type { ComponentChildren, VNode } from "preact";
import { apiUrl } from "./api";
import { Icon, type IconName } from "./icon";
import { useAction } from "./load";
import { toast } from "./toast";

export interface Look {
  kind?: "primary" | "danger" | "quiet";
  small?: boolean;
  icon?: IconName;
  /** What a screen reader says, where the text alone is not enough. */
  label?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

type ButtonProps = Look & { href?: string; submit?: boolean; busy?: boolean; onClick?: () => void };

/** With `href`, a link that looks like a button. */
export function Button({ kind, small, icon, label, disabled, children, ...does }: ButtonProps): VNode {
  const look = { class: `button ${kind ?? ""} ${small ? "small" : ""}`, "aria-label": label };
  const content = <>{icon && <Icon name={icon} />}{children}</>;
  if (does.href) return <a {...look} href={does.href}>{content}</a>;
  return (
    <button {...look} type={does.submit ? "submit" : "button"} disabled={disabled} aria-busy={does.busy}
      onClick={does.onClick}>{content}</button>
  );
}

/** Shows the sentence that `action` gives, or why it failed. */
export function ActionButton({ action, ...look }: Look & { action: () => Promise<string | void> }): VNode {
  const { busy, run } = useAction((error) => toast(error.message, "bad"));
  return <Button {...look} busy={busy} onClick={() => run(() => action().then((said) => said && toast(said)))} />;
}

/** `from` is a path of the API. */
export function Download({ from, children = "Download" }: { from: string; children?: ComponentChildren }): VNode {
  return <a class="button quiet small" href={apiUrl(from)} download><Icon name="download" />{children}</a>;
}
