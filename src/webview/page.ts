import type { FromWebview, Linked } from '../protocol/report';

/** What survives a redraw, and the panel's being hidden. */
interface PageState {
  opened: Record<string, boolean>;
  redact: boolean;
  scroll: number;
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromWebview): void;
  getState(): PageState | undefined;
  setState(state: PageState): void;
};

const host = acquireVsCodeApi();
export const state: PageState = host.getState() ?? { opened: {}, redact: false, scroll: 0 };
export const saveState = (): void => host.setState(state);
export const post = (message: FromWebview): void => host.postMessage(message);

type Child = Node | string | undefined | false;

/** Strings become text nodes, so nothing here is ever parsed as HTML. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string>,
  ...children: (Child | Child[])[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter((child): child is Node | string => Boolean(child)));
  return made;
}

/** `key` lets a redraw put the focus back. */
export function button(
  key: string,
  attributes: Record<string, string>,
  message: () => FromWebview,
  ...children: Child[]
): HTMLButtonElement {
  const made = element('button', { type: 'button', 'data-key': key, ...attributes }, children);
  made.addEventListener('click', () => post(message()));
  return made;
}

export const opener = (
  scope: string,
  { placeId }: Linked,
  attributes: Record<string, string>,
  ...children: Child[]
): HTMLElement =>
  placeId
    ? button(`${scope} ${placeId}`, attributes, () => ({ type: 'open', id: placeId }), ...children)
    : element('span', attributes, children);

export function commandBox(scope: string, { command, commandId }: { command?: string; commandId?: string }): Child {
  if (!command || !commandId) return undefined;
  const copy = button(
    `${scope} ${commandId}`,
    { class: 'secondary', 'aria-label': `Copy the command ${command}` },
    () => ({ type: 'copy', id: commandId }),
    'Copy',
  );
  // Words wrap whole, since a line that ends in the middle of a flag misleads.
  const words = command.split(/( +)/).map((word, index) => (index % 2 ? word : element('span', {}, word)));
  return element('div', { class: 'command' }, element('code', {}, ...words), copy);
}

export function fold(
  key: string,
  isOpenAtFirst: boolean,
  attributes: Record<string, string>,
  summary: Child[],
  ...children: Child[]
): HTMLElement {
  const made = element('details', attributes, element('summary', { 'data-key': key }, summary), children);
  made.open = state.opened[key] ?? isOpenAtFirst;
  made.addEventListener('toggle', () => {
    state.opened[key] = made.open;
    saveState();
  });
  return made;
}
