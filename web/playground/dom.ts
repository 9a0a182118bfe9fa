// Finds and makes elements. Users' text only ever becomes text nodes.

export function find<T extends HTMLElement = HTMLElement>(selector: string): T {
  return document.querySelector<T>(selector)!;
}

export function create<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Replaces a menu's choices. The first is chosen if `chosen` is not among them. */
export function offer(select: HTMLSelectElement, choices: string[], chosen?: string): void {
  select.replaceChildren(...choices.map((choice) => new Option(choice, choice, false, choice === chosen)));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
