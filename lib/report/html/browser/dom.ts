export type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | boolean | undefined | ((event: Event) => void)>;

export const nodesOf = (children: Child[]): (Node | string)[] =>
  children.flatMap((child) => (Array.isArray(child) ? nodesOf(child) : child || []));

/** Makes an element. Strings become text nodes: nothing on this page is ever parsed as markup. */
export function el<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, attributes: Attributes, ...children: Child[]) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value) element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...nodesOf(children));
  return element;
}

export const route = (...parts: string[]): string =>
  `#${parts.map((part) => encodeURIComponent(part.replace(/\p{Cs}/gu, '\ufffd'))).join('/')}`;

export const go = (...parts: string[]): void => location.assign(route(...parts));

export const link = (text: Child, ...parts: string[]) => el('a', { href: route(...parts) }, text);
