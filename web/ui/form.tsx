import type { ComponentChildren, JSX, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, type Look } from "./button";
import { useAction } from "./load";
import { Failure } from "./states";
import { Sentence } from "./text";
import { toast } from "./toast";

type FieldProps = JSX.InputHTMLAttributes<HTMLInputElement> & { label: string; hint?: string; error?: string };

/** A labelled input. Give it a `name` and a `defaultValue`, and read it from the form's values. */
export function Field({ label, hint, error, ...input }: FieldProps): VNode {
  const id = useId(), note = error ?? hint;
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <input id={id} aria-invalid={!!error} aria-describedby={`${id}-note`} autocomplete="off" {...input} />
      {note && <small id={`${id}-note`} class={error ? "bad" : ""}><Sentence text={note} /></small>}
    </div>
  );
}

export function Select({ label, hint, options, value, name, onChange }: {
  label: string; options: readonly string[]; hint?: string; name?: string; value?: string;
  onChange?: (value: string) => void;
}): VNode {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} name={name} value={value} onChange={(event) => onChange?.(event.currentTarget.value)}>
        {options.map((option) => <option key={option} value={option}>{option}</option>)}
      </select>
      {hint && <small>{hint}</small>}
    </div>
  );
}

interface FormProps {
  /** The text of the button. */
  submit: string;
  danger?: boolean;
  /** May give a sentence to show. If it fails, the form says why and keeps what was typed. */
  action: (values: Record<string, string>, data: FormData) => Promise<string | void>;
  children?: ComponentChildren;
}

export function Form({ submit, danger, action, children, onCancel }: FormProps & { onCancel?: () => void }): VNode {
  const { busy, error, run } = useAction();
  const onSubmit = (event: JSX.TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    run(() => action(Object.fromEntries(data) as Record<string, string>, data).then((said) => said && toast(said)));
  };
  return (
    <form class="stack" onSubmit={onSubmit}>
      {children}
      {error && <Failure error={error} />}
      <div class="row end">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button submit kind={danger ? "danger" : "primary"} busy={busy}>{submit}</Button>
      </div>
    </form>
  );
}

interface DialogProps {
  title: string;
  onClose: () => void;
  children?: ComponentChildren;
}

/** Open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: DialogProps): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  return <dialog ref={dialog} aria-label={title} onClose={onClose}><h2>{title}</h2>{children}</dialog>;
}

/** Closes once its action has worked. */
export function FormDialog({ title, onClose, action, ...form }: FormProps & DialogProps): VNode {
  const act: FormProps["action"] = async (values, data) => {
    const said = await action(values, data);
    onClose();
    return said;
  };
  return <Dialog title={title} onClose={onClose}><Form {...form} action={act} onCancel={onClose} /></Dialog>;
}

/** A button with `text` that opens a form; or, with a sentence for its children, asks before it acts. */
export function DialogButton({ text, look, ...dialog }: FormProps & {
  text: string; title: string; look?: Look;
}): VNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...look} onClick={() => setOpen(true)}>{text}</Button>
      {open && <FormDialog {...dialog} onClose={() => setOpen(false)} />}
    </>
  );
}
