/** Who is signed on. A driver who signs off leaves their book on the phone, for nobody but themselves. */
import { type Book, bookKey, newBook, phone, save } from "./book";
import { openStorage, read, write } from "./storage";
import { sync } from "./sync";
import { upgraded } from "./upgrade";
import { ask, type Failure, type Sender } from "./wire";
import { listOf, textOf } from "./xml";

export type Driver = Omit<Sender, "token">;

const REASONS = ["Nobody there", "Closed", "Refused by the customer", "Could not get access", "Wrong address",
  "Out of time"];
const LAST = "last driver";

/** One object for each driver, since a round may outlast a sign-off. */
const books = new Map<string, Book>();
let last: Driver = { site: "", user: "" };

async function bookOf(driver: Driver): Promise<Book> {
  const key = bookKey(driver);
  const book = books.get(key) ?? upgraded(await read<Book>(key) ?? newBook({ ...driver, token: "" }));
  books.set(key, book);
  return book;
}

export function lastDriver(): Driver {
  return last;
}

export function isSignedOn(driver: Driver): boolean {
  return phone.book !== undefined && !phone.book.expired && bookKey(phone.book) === bookKey(driver);
}

export async function resume(): Promise<void> {
  await openStorage();
  last = await read<Driver>(LAST) ?? last;
  const book = await bookOf(last);
  if (book.token) phone.book = book;
}

export async function signOff(): Promise<void> {
  const { book } = phone;
  if (!book) return;
  phone.book = undefined;
  book.token = "";
  await save(book);
}

/** `password` may be the token of a QR code. */
export async function signOn(driver: Driver, password: string): Promise<Failure | undefined> {
  const answer = await ask({ ...driver, token: password }, "SIGN_ON_REQUEST", [], true);
  if (!answer.ack) {
    // The request may have cut short a round of the driver who is still signed on.
    sync();
    return answer;
  }
  const book = await bookOf(driver);
  if (book !== phone.book) await signOff();
  const reasons = listOf(answer.ack, "REASONS").map((reason) => reason.textContent ?? "");
  book.token = textOf(answer.ack, "TOKEN");
  book.pollSeconds = Number(textOf(answer.ack, "POLL_SECONDS")) || book.pollSeconds;
  book.reasons = reasons.length > 0 ? reasons : REASONS;
  book.expired = false;
  phone.book = book;
  phone.reachable = true;
  last = driver;
  await Promise.allSettled([write(LAST, last), save(book)]);
  // Otherwise a browser that is short of space may clear the queue.
  void navigator.storage?.persist();
  sync();
  return undefined;
}
