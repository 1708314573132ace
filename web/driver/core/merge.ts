/** Applies the hub's records to the phone's. A stub keeps what is known, and absence means removal. */
import type { Container, Job, Load, Product, Service, Status } from "./plan";
import { child, listOf, textOf } from "./xml";

class UnknownStub extends Error {}

/** A record's own fields. One in full has all but the optional ones, so the first tells it from a stub. */
function own<Name extends string>(
  element: Element, tags: Record<Name, string>, known: NoInfer<Record<Name, string>> | undefined,
): Record<Name, string> {
  const pairs = Object.entries<string>(tags);
  if (child(element, pairs[0]![1])) {
    return Object.fromEntries(pairs.map(([name, tag]) => [name, textOf(element, tag)])) as Record<Name, string>;
  }
  if (!known) throw new UnknownStub();
  return known;
}

function mergeList<T extends { id: string }>(
  elements: Element[], key: string, known: T[] | undefined, merge: (element: Element, known?: T) => Omit<T, "id">,
): T[] {
  const byId = new Map(known?.map((record) => [record.id, record]));
  return elements.map((element) => {
    const id = textOf(element, key);
    return { ...merge(element, byId.get(id)), id } as T;
  });
}

const DESCRIBED = { description: "EPL_DESCRIPTION" };
const PRODUCT = { code: "EPL_PRODUCT_CODE", ...DESCRIBED, quantity: "EPL_PRODUCT_QTY_PLANNED" };
const JOB = {
  type: "EPL_JOB_TYPE", name: "EPL_NAME", address: "EPL_ADDRESS", instructions: "EPL_INSTRUCTIONS",
  phone: "EPL_PHONE", window: "EPL_WINDOW",
};

function container(element: Element, known?: Container): Omit<Container, "id"> {
  const products = mergeList<Product>(listOf(element, "EPOD_PRODUCTS"), "EPL_LINE", known?.products,
    (product, old) => own(product, PRODUCT, old));
  return { ...own(element, DESCRIBED, known), products: products.sort((a, b) => Number(a.id) - Number(b.id)) };
}

function job(element: Element, load: string, known?: Job): Omit<Job, "id"> {
  return {
    ...own(element, JOB, known),
    load,
    attempt: textOf(element, "ATTEMPT") || "1",
    status: textOf(element, "EPL_STATUS") as Status,
    failed: textOf(element, "FAILED") === "Y",
    stamp: textOf(element, "EPL_LAST_CHANGED"),
    containers: mergeList(listOf(element, "EPOD_CONTAINERS"), "EPL_CONTAINER_ID", known?.containers, container),
    services: mergeList<Service>(listOf(element, "EPOD_SERVICES"), "EPL_SERVICE_ID", known?.services,
      (service, old) => own(service, DESCRIBED, old)),
  };
}

function unlessUnknown<T>(merge: () => T): T | undefined {
  try {
    return merge();
  } catch (error) {
    if (error instanceof UnknownStub) return undefined;
    throw error;
  }
}

/** Undefined if it holds a stub for a record that the phone lacks. */
export function mergeJob(element: Element, known: Job): Job | undefined {
  return unlessUnknown(() => ({ ...job(element, known.load, known), id: known.id }));
}

/** Undefined likewise. */
export function mergeLoad(element: Element, known?: Load): Load | undefined {
  const id = textOf(element, "EPL_LOAD_ID");
  return unlessUnknown(() => ({
    id,
    vehicle: textOf(element, "EPL_VEHICLE_ID"),
    date: textOf(element, "EPL_DATE"),
    cursor: textOf(element, "EPL_LAST_CHANGED"),
    jobs: mergeList<Job>(listOf(element, "EPOD_JOBS"), "EPL_JOB_ID", known?.jobs, (one, old) => job(one, id, old)),
  }));
}

export function isKeyAlone(load: Element): boolean {
  return !child(load, "EPL_LAST_CHANGED");
}
