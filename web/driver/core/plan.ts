/** Loads as the office plans them. */

export type Outcome = "C" | "X";
export type Status = "P" | "I" | Outcome;

export interface Product { id: string; code: string; description: string; quantity: string }
export interface Container { id: string; description: string; products: Product[] }
export interface Service { id: string; description: string }

/** An id comes again for a new attempt. Attempts count from "1", and release 0.1.0 stored none. */
export interface JobName { id: string; attempt?: string }
export interface JobOnLoad extends JobName { load: string }

export interface Job extends JobOnLoad {
  type: string;
  /** As the hub last gave it. What the driver sees is `statusOf`. */
  status: Status;
  /** Its status is X because a driver reported that it failed, and not because the office cancelled it. */
  failed: boolean;
  stamp: string;
  name: string;
  address: string;
  instructions: string;
  phone: string;
  window: string;
  containers: Container[];
  services: Service[];
}

export interface Load {
  id: string;
  vehicle: string;
  date: string;
  /** The next LAST_UPDATE. Empty asks for everything. */
  cursor: string;
  /** In the order in which they are to be done. */
  jobs: Job[];
}

/** What a driver counts: a product, or a container that lists none. */
export interface Line {
  key: string;
  container: string;
  /** Empty for a container. */
  line: string;
  code: string;
  label: string;
  planned: number;
}

export const LOOSE = "000000000000000";

export function isOpen(status: Status | undefined): boolean {
  return status === "P" || status === "I";
}

/** To the phone each attempt is a job of its own, known by this. No id can hold the separator. */
export function keyOf({ id, attempt = "1" }: JobName): string {
  return attempt === "1" ? id : `${id}\0${attempt}`;
}

export function nameOf(job: Job): string {
  return job.name || `Job ${job.id}`;
}

export function linesIn({ id, description, products }: Container): Line[] {
  const whole = { id: "", code: id, description, quantity: "1" };
  return (products.length ? products : [whole]).map((product) => ({
    key: `${product.id}/${id}`,
    container: id,
    line: product.id,
    code: product.code,
    label: product.description || product.code,
    planned: Number(product.quantity || 1),
  }));
}

export function linesOf(job: Job): Line[] {
  return job.containers.flatMap(linesIn);
}
