// Builds elements, and brings the page up to date without replacing them. Names come from callers and frames from
// profiles, so they only ever become text nodes.

/** @type {WeakMap<Element, () => void>} */
const clicks = new WeakMap();

/** Whether something has been kept out of date, so as not to spoil what the user has selected. */
export const selection = {holdsBack: false};

/** Returns an element that page.html has. @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}`);
  return found;
}

/** @param {Element} node @param {Child} child */
function append(node, child) {
  if (Array.isArray(child)) for (const each of child) append(node, each);
  else if (child) node.append(child);
}

/**
 * @template {HTMLElement | SVGElement} E
 * @param {E} node
 * @param {Attributes} attributes
 * @param {Child} children
 */
function fill(node, {style, click, ...attributes}, children) {
  Object.assign(node.style, style);
  if (click) clicks.set(node, click);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) node.setAttribute(name, `${value}`);
  }
  append(node, children);
  return node;
}

/** @type {<T extends keyof HTMLElementTagNameMap>(tag: T, attributes: Attributes, ...children: Child[]) => HTMLElementTagNameMap[T]} */
export const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** @type {(tag: keyof SVGElementTagNameMap, attributes: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

document.addEventListener('click', ({target}) => {
  const pressed = target instanceof Element && target.closest('button');
  if (pressed && pressed.getAttribute('aria-disabled') !== 'true') clicks.get(pressed)?.();
});

/**
 * Makes the host's children like these, and keeps each old node that it can, with its focus, selection and tooltip.
 *
 * @param {Element} host
 * @param {Child[]} children
 */
export function render(host, ...children) {
  patchChildren(host, el('div', {}, children));
}

/** @param {Node} node */
export function isSelected(node) {
  const selected = getSelection();
  return selected !== null && !selected.isCollapsed && selected.containsNode(node, true);
}

/** @param {Node} node */
const keyOf = node => `${node.nodeName} ${(node instanceof Element && node.getAttribute('data-key')) || ''}`;

/** @param {Node} node */
const isInUse = node => node.contains(document.activeElement) || isSelected(node);

/** @param {Node} parent @param {Node} wanted */
function patchChildren(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const unclaimed = new Map();
  for (const node of parent.childNodes) {
    if (!unclaimed.get(keyOf(node))?.push(node)) unclaimed.set(keyOf(node), [node]);
  }
  let next = parent.firstChild;
  /** @param {Node | null} end */
  const dropUpTo = end => {
    while (next && next !== end) {
      const dropped = next;
      next = next.nextSibling;
      dropped.remove();
    }
  };
  for (const fresh of [...wanted.childNodes]) {
    const old = unclaimed.get(keyOf(fresh))?.shift();
    // A node that is moved loses its focus and selection, so the others move instead.
    if (old && old !== next && isInUse(old)) dropUpTo(old);
    if (old && old === next) next = old.nextSibling;
    else parent.insertBefore(old ?? fresh, next);
    if (old instanceof Element && fresh instanceof Element) patchElement(old, fresh);
    else if (old) patchText(old, fresh);
  }
  dropUpTo(null);
}

/** @param {Node} old @param {Node} fresh */
function patchText(old, fresh) {
  if (old.nodeValue === fresh.nodeValue) return;
  if (isSelected(old)) selection.holdsBack = true;
  else old.nodeValue = fresh.nodeValue;
}

/** @param {Element} old @param {Element} fresh */
function patchElement(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const {name, value} of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    // A strict Content-Security-Policy allows the style object, but not the attribute.
    if (name === 'style') /** @type {HTMLElement | SVGElement} */ (old).style.cssText = value;
    else old.setAttribute(name, value);
  }
  const click = clicks.get(fresh);
  if (click) clicks.set(old, click);
  patchChildren(old, fresh);
}
