// Builds elements, and brings the page up to date without replacing them. Names come from callers and frames from
// profiles, so they only ever become text nodes.

export const byId = id => document.getElementById(id);

const clicks = new WeakMap();

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === 'style') Object.assign(node.style, value);
    else if (name === 'click') clicks.set(node, value);
    else if (value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat(2).filter(child => child !== undefined && child !== false && child !== ''));
  return node;
}

/** Of the attributes, `style` is an object, `click` is a function, and `data-key` tells an element from its siblings. */
export const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

document.addEventListener('click', ({target}) => clicks.get(target.closest('button'))?.());

/** Makes the host's children like these, and keeps each old node that it can, with its focus, selection and tooltip. */
export function render(host, ...children) {
  patchChildren(host, el('div', {}, ...children));
}

const keyOf = node => `${node.nodeName} ${node.dataset?.key ?? ''}`;
const isSelected = node => !getSelection().isCollapsed && getSelection().containsNode(node, true);
export const isInUse = node => node.contains(document.activeElement) || isSelected(node);

function patchChildren(parent, wanted) {
  const unclaimed = new Map();
  for (const node of parent.childNodes) {
    if (!unclaimed.get(keyOf(node))?.push(node)) unclaimed.set(keyOf(node), [node]);
  }
  let next = parent.firstChild;
  const dropUpTo = end => {
    while (next !== end) {
      const dropped = next;
      next = next.nextSibling;
      dropped.remove();
    }
  };
  for (const fresh of [...wanted.childNodes]) {
    const old = unclaimed.get(keyOf(fresh))?.shift();
    // A node that is moved loses its focus and selection, so the others move instead.
    if (old && old !== next && isInUse(old)) dropUpTo(old);
    if (old && old === next) next = next.nextSibling;
    else parent.insertBefore(old ?? fresh, next);
    if (old) patch(old, fresh);
  }
  dropUpTo(null);
}

function patch(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data && !isSelected(old)) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const {name, value} of fresh.attributes) {
    if (old.getAttribute(name) === value) continue;
    // A strict Content-Security-Policy allows the style object, but not the attribute.
    if (name === 'style') old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  if (clicks.has(fresh)) clicks.set(old, clicks.get(fresh));
  patchChildren(old, fresh);
}
