/** What every screen is made of. No target is under 56 px. */
import type { ComponentChildren, JSX, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Icon, type IconName } from "../../ui/icon";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";
export interface Parent { children?: ComponentChildren }

interface ButtonProps extends Parent {
  look?: "main" | "finish" | "danger" | "quiet";
  icon?: IconName;
  /** For one that has only an icon. */
  label?: string;
  busy?: boolean;
  disabled?: boolean;
  /** Each of several quick taps counts. */
  repeats?: boolean;
  /** Without it, the button submits its form. */
  onClick?: () => void;
}

export function Button({ look, icon, label, busy, disabled, repeats, onClick, children }: ButtonProps): VNode {
  return (
    <button class={`button ${look ?? ""}`} type={onClick ? "button" : "submit"} aria-label={label} aria-busy={busy}
      disabled={disabled || busy} data-repeats={repeats} onClick={onClick}>
      {busy ? <span class="spinner" /> : icon && <Icon name={icon} />}{children}
    </button>
  );
}

export function Chip({ tone, children }: Parent & { tone: Tone }): VNode {
  return <span class={`chip ${tone}`}>{children}</span>;
}

export function Note({ tone, icon, children }: Parent & { tone: Tone; icon?: IconName }): VNode {
  return (
    <div class={`note ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon name={icon ?? (tone === "good" ? "good" : tone === "info" ? "info" : "alert")} />
      <div class="grow">{children}</div>
    </div>
  );
}

interface Headed extends Parent { title: string; icon?: IconName; tone?: Tone }

export function Empty({ title, icon = "info", tone = "plain", children }: Headed): VNode {
  return (
    <div class="empty">
      <span class={`badge large ${tone}`}><Icon name={icon} /></span>
      <h2>{title}</h2>
      <p class="soft">{children}</p>
    </div>
  );
}

/** Stands in for the whole app, until a reload. */
export function Stop({ title, action, children }: Headed & { action: string }): VNode {
  return (
    <main>
      <Empty title={title} icon="alert" tone="warn">{children}</Empty>
      <Button look="main" onClick={() => location.reload()}>{action}</Button>
    </main>
  );
}

/** A dialogue at the foot of the screen, where a thumb is. */
export function Sheet({ title, icon, tone, onClose, actions, children }: Headed & {
  onClose: () => void; actions: ComponentChildren;
}): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onClose}>
      <div class="sheet" tabIndex={-1} autofocus>
        <div class="sheet-head">
          {icon && <span class={`badge ${tone ?? "info"}`}><Icon name={icon} /></span>}
          <h2 id={id}>{title}</h2>
        </div>
        {children}
      </div>
      <div class="sheet-actions">{actions}</div>
    </dialog>
  );
}

export function Field({ label, onText, ...rest }: JSX.InputHTMLAttributes & {
  label: string; onText: (text: string) => void;
}): VNode {
  return (
    <label class="field">
      <span>{label}</span>
      <input autocomplete="off" maxLength={200} {...rest} onInput={(event) => onText(event.currentTarget.value)} />
    </label>
  );
}

export function Choices({ options, value, onChoose }: {
  options: string[]; value: string; onChoose: (option: string) => void;
}): VNode {
  return (
    <div class="choices">
      {options.map((option) => (
        <button key={option} type="button" class="button" aria-pressed={option === value}
          onClick={() => onChoose(option)}>{option}</button>
      ))}
    </div>
  );
}

export function Insecure(): VNode | null {
  return isSecureContext ? null : (
    <Note tone="warn">
      <strong>This address is not HTTPS.</strong> The app cannot take photos, be installed, or open without a
      signal. Ask the office for its https:// address.
    </Note>
  );
}
