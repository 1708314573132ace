/** Elements in order, each with its text or its children. */
export type Fields = [name: string, content: string | Fields][];

/** Scanners and pasted text bring characters that XML cannot carry. */
function carriable(text: string): string {
  return text.replace(/[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu, " ");
}

function fill(parent: Element, fields: Fields): void {
  for (const [name, content] of fields) {
    const element = parent.appendChild(parent.ownerDocument.createElementNS(null, name));
    if (typeof content === "string") element.textContent = carriable(content);
    else fill(element, content);
  }
}

export function writeXml(name: string, attributes: Record<string, string>, fields: Fields): string {
  const root = document.implementation.createDocument(null, name).documentElement;
  for (const [attribute, value] of Object.entries(attributes)) root.setAttribute(attribute, carriable(value));
  fill(root, fields);
  return new XMLSerializer().serializeToString(root);
}

export function readXml(text: string): Element | undefined {
  const parsed = new DOMParser().parseFromString(text, "application/xml");
  return parsed.querySelector("parsererror") ? undefined : parsed.documentElement;
}

export function child(parent: Element, name: string): Element | undefined {
  return [...parent.children].find((element) => element.tagName === name);
}

export function textOf(parent: Element, name: string): string {
  return child(parent, name)?.textContent ?? "";
}

export function listOf(parent: Element, name: string): Element[] {
  return [...child(parent, name)?.children ?? []];
}
