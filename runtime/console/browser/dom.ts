export type Child = Node | string | false | undefined;

type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

/** Strings become text nodes, and no code here parses HTML, so nothing from a tool can become markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  fill(element, ...children);
  return element;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== undefined && child !== false));
}

export function button(label: string, action: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const element = h('button', { type: 'button', ...attributes }, label);
  element.addEventListener('click', action);
  return element;
}

export function badge(label: string, tone?: 'good' | 'bad' | 'busy'): HTMLElement {
  return h('span', { class: 'badge', 'data-tone': tone }, label);
}

export function note(...children: Child[]): HTMLElement {
  return h('p', { class: 'note' }, ...children);
}

export function actions(...children: Child[]): HTMLElement {
  return h('div', { class: 'actions' }, ...children);
}

export function disclosure(label: string, content: Node): HTMLElement {
  return h('details', {}, h('summary', {}, label), content);
}

export function time(iso: string): HTMLElement {
  return h('time', { datetime: iso }, new Date(iso).toLocaleString());
}

export function countOf(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

let lastId = 0;

/** Ids never come from a tool's names, which could clash or shadow a global. */
export function uniqueId(): string {
  return `id-${++lastId}`;
}

/** Repeats `step`, resting in a hidden tab, until it returns false or `owner` has left the page. */
export async function repeatWhileShown(owner: Element, pauseMs: number, step: () => Promise<boolean>): Promise<void> {
  do {
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  } while (owner.isConnected && (document.hidden || (await step())));
}
