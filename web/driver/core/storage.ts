/** IndexedDB. The newest window owns it, so that an older one cannot write over what it has not seen. */
import { newId } from "./wire";

const STORE = "kept";
const OWNER = "window";
const thisWindow = newId();
let database: IDBDatabase;

export class Displaced extends Error {}

function outcome<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error!);
  });
}

async function connect(): Promise<void> {
  const request = indexedDB.open("crossdock-driver", 1);
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  database = await outcome(request);
  // A phone may cut the connection of an app that is in the background.
  database.onclose = () => void connect();
}

export async function openStorage(): Promise<void> {
  await connect();
  await outcome(database.transaction(STORE, "readwrite").objectStore(STORE).put(thisWindow, OWNER));
}

export function read<T>(key: string): Promise<T | undefined> {
  return outcome(database.transaction(STORE).objectStore(STORE).get(key) as IDBRequest<T | undefined>);
}

/** Undefined removes it. */
export function write(key: string, value: unknown): Promise<void> {
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(STORE, "readwrite", { durability: "strict" });
    const store = transaction.objectStore(STORE);
    const owner = store.get(OWNER);
    owner.onsuccess = () => {
      if (owner.result !== thisWindow) reject(new Displaced());
      else if (value === undefined) store.delete(key);
      else store.put(value, key);
    };
    transaction.oncomplete = () => resolve();
    transaction.onabort = () => reject(transaction.error ?? new Error("The write was aborted"));
  });
}
