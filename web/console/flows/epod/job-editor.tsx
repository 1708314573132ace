/** The form for a job, with its containers and products, or its service. */
import type { JSX, VNode } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ActionButton, ApiError, Button, Field, FormDialog, Notice, Select } from "../../../ui";
import { IN_A_ROW } from "../shared";
import { addJob, changeLoad, Edit, jobOf, same } from "./changes";
import { Holder, type Props, releaseJob } from "./load-edits";
import type { Container, Job, JobType, Product } from "./types";
import { TYPES } from "./words";

interface Binding {
  value: string;
  onInput: (event: JSX.TargetedEvent<HTMLInputElement | HTMLTextAreaElement>) => void;
}

interface Part<T> {
  value: T;
  onChange: (value: T) => void;
}

/** What makes an input show and change one member. */
function bind<T>({ value, onChange }: Part<T>, name: keyof T): Binding {
  return {
    value: String((value[name] as string | number | undefined) ?? ""),
    onInput: (event) => onChange({ ...value, [name]: event.currentTarget.value }),
  };
}

/** A part for each item of a list, with a way to remove it. */
function partsOf<T>({ value, onChange }: Part<T[]>): (Part<T> & { remove: () => void })[] {
  return value.map((item, i) => ({
    value: item,
    onChange: (changed) => onChange(value.map((one, n) => (n === i ? changed : one))),
    remove: () => onChange(value.filter((_, n) => n !== i)),
  }));
}

/** When the list grows, the keyboard goes to the first input of its last item. */
function useFocusOnAdded(length: number): { current: HTMLDivElement | null } {
  const list = useRef<HTMLDivElement>(null), known = useRef(length);
  useLayoutEffect(() => {
    if (length > known.current) list.current?.lastElementChild?.querySelector("input")?.focus();
    known.current = length;
  }, [length]);
  return list;
}

function Products(part: Part<Product[]>): VNode {
  // A line's number is what a driver's count is filed under, so that of a removed line is not given again.
  const highest = useRef(0), list = useFocusOnAdded(part.value.length);
  highest.current = Math.max(highest.current, ...part.value.map(({ line }) => line));
  return (
    <>
      <div class="lines" ref={list}>
        {part.value.length > 0 && (
          <small class="line faint" aria-hidden="true"><span>Product</span><span>Description</span>Quantity</small>
        )}
        {partsOf(part).map((product) => (
          <div class="line" key={product.value.line}>
            <input aria-label="Product code" {...bind(product, "code")} />
            <input aria-label="Product description" {...bind(product, "description")} />
            <input aria-label="Quantity" inputMode="decimal" {...bind(product, "quantity")} />
            <Button {...IN_A_ROW} icon="close" label={`Remove line ${product.value.line}`} onClick={product.remove} />
          </div>
        ))}
      </div>
      <div>
        <Button {...IN_A_ROW} icon="plus" onClick={() => part.onChange([...part.value, { line: highest.current + 1 }])}>
          Add product
        </Button>
      </div>
    </>
  );
}

function productsOf<T extends Job | Container>({ value, onChange }: Part<T>): Part<Product[]> {
  return { value: value.products ?? [], onChange: (products) => onChange({ ...value, products }) };
}

function Goods(job: Part<Job>): VNode {
  const { containers = [] } = job.value, list = useFocusOnAdded(containers.length);
  const onChange = (changed: Container[]): void => job.onChange({ ...job.value, containers: changed });
  return (
    <>
      <div class="lines" ref={list}>
        {partsOf({ value: containers, onChange }).map((container) => (
          <fieldset class="box" aria-label={`Container ${container.value.id}`}>
            <div class="line head">
              <Field label="Container id" required {...bind(container, "id")} />
              <Field label="Container description" {...bind(container, "description")} />
              <Button {...IN_A_ROW} icon="trash" label="Remove container" onClick={container.remove} />
            </div>
            <Products {...productsOf(container)} />
          </fieldset>
        ))}
      </div>
      <fieldset class="box" aria-label="Loose products">
        <h3>Loose products</h3>
        <Products {...productsOf(job)} />
      </fieldset>
      <div><Button small icon="plus" onClick={() => onChange([...containers, { id: "" }])}>Add container</Button></div>
    </>
  );
}

function Service({ value, onChange }: Part<Job>): VNode {
  const service: Part<NonNullable<Job["service"]>> =
    { value: value.service ?? { id: "" }, onChange: (changed) => onChange({ ...value, service: changed }) };
  return (
    <fieldset class="box" aria-label="Service">
      <Field label="Service id" required {...bind(service, "id")} />
      <Field label="What is to be done" {...bind(service, "description")} />
    </fieldset>
  );
}

function Prose({ label, ...input }: { label: string } & Binding): VNode {
  const id = useId();
  return <div class="field"><label for={id}>{label}</label><textarea id={id} rows={2} {...input} /></div>;
}

function Details({ isNew, ...job }: Part<Job> & { isNew: boolean }): VNode {
  const types = Object.keys(TYPES) as JobType[];
  const choose = (noun: string): void =>
    job.onChange({ ...job.value, type: types.find((type) => TYPES[type].noun === noun) ?? "D" });
  return (
    <div class="stack">
      <div class="row pair">
        {isNew && <Field label="Job id" required pattern=".*\S.*" {...bind(job, "id")} />}
        <Select label="Type" options={types.map((type) => TYPES[type].noun)} value={TYPES[job.value.type].noun}
          onChange={choose} />
      </div>
      <Field label="Customer" autofocus={!isNew} {...bind(job, "name")} />
      <Prose label="Address" {...bind(job, "address")} />
      <div class="row pair">
        <Field label="Phone" type="tel" {...bind(job, "phone")} />
        <Field label="Time window" placeholder="09:00–11:00" {...bind(job, "window")} />
      </div>
      <Prose label="Instructions" {...bind(job, "instructions")} />
    </div>
  );
}

function withoutEmptyRows<T extends Job | Container>(holder: T): T {
  const isFilled = ({ code, description, quantity }: Product): boolean => !same([code, description, quantity], []);
  return { ...holder, products: holder.products?.filter(isFilled) };
}

/** What the other type of job would have stays in the form, but is not sent. Nor is a product row left empty. */
function asSent(job: Job): Job {
  if (job.type === "S") return { ...job, containers: undefined, products: undefined };
  return { ...withoutEmptyRows(job), containers: job.containers?.map(withoutEmptyRows), service: undefined };
}

/** The hub names a field by its place in the whole load, of which the form shows one job. */
function inTheFormsWords(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  const named = (field?: string): string | undefined => field?.replace(/^jobs\[\d+\]\.?/, "")
    .replace(/s\[(\d+)\]/g, (_, n: string) => ` ${Number(n) + 1}`).replaceAll(".", ", ");
  throw new ApiError(error.message, error.status, error.problems.map((one) => ({ ...one, field: named(one.field) })));
}

/** Without `job` it adds one. */
export function JobEditor({ flow, detail, job, onClose }: Props & { job?: Job; onClose: () => void }): VNode {
  const [value, onChange] = useState<Job>(job ?? { id: "", type: "D" }), [edit] = useState(() => new Edit(value));
  const lock = detail.locks.find((one) => one.job === job?.id), part = { value, onChange };
  const save = async (): Promise<string> => {
    const typed = asSent({ ...value, id: value.id.trim() });
    await (!job ? addJob(flow, detail.id, typed) : changeLoad(flow, detail.id, (plan) => {
      const merged = edit.merge(typed, jobOf(plan, job.id));
      return { ...plan, jobs: plan.jobs.map((one) => (one.id === job.id ? merged : one)) };
    })).catch(inTheFormsWords);
    return `Saved the job ${typed.id}.`;
  };
  return (
    <FormDialog title={job ? `Edit ${job.id}` : `Add a job to ${detail.id}`} submit="Save" action={save}
      onClose={onClose}>
      {job && lock && (
        <Notice tone="warn"
          action={<ActionButton small action={() => releaseJob(flow, job)}>Release the job</ActionButton>}>
          <Holder lock={lock} /> It cannot be changed until you release it.
        </Notice>
      )}
      <div class="job-form">
        <Details {...part} isNew={!job} />
        <div class="goods">{value.type === "S" ? <Service {...part} /> : <Goods {...part} />}</div>
      </div>
    </FormDialog>
  );
}
