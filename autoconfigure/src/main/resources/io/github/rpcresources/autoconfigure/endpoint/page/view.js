// The view, which lives in the URL's fragment and nowhere else, so that a link or a reload gives the same one.

/** @typedef {Record<string, string | number>} Changes An empty value removes its key. */

/** @type {(() => void)[]} */
const watchers = [];
const current = () => new URLSearchParams(location.hash.slice(1));

/** @param {string} name */
export const viewed = name => current().get(name) ?? '';

/** Returns a time of the view in milliseconds, if it has that. @param {string} name */
export const viewedTime = name => (/^\d{4}-.*Z$/.test(viewed(name)) && Date.parse(viewed(name))) || undefined;

/** @param {Changes} changes */
export function linkTo(changes) {
  const view = current();
  for (const [name, value] of Object.entries(changes)) {
    if (value === '') view.delete(name);
    else view.set(name, `${value}`);
  }
  return `#${view}`;
}

/** Unlike following a link, this adds nothing to the browser's history. @param {Changes} changes */
export function changeView(changes) {
  history.replaceState(null, '', linkTo(changes));
  redraw();
}

export function redraw() {
  for (const watcher of watchers) watcher();
}

/** @param {() => void} watcher */
export const onRedraw = watcher => watchers.push(watcher);

/** @type {Api.OperationKind[]} */
export const OWNER_KINDS = ['method', 'route', 'job'];

/** The changes that close whichever is open, with its profile. */
export const NO_OWNER = Object.fromEntries([...OWNER_KINDS, 'profile', 'zoom', 'search'].map(key => [key, '']));

/** Returns the method, route or job that is open, if one is. @returns {Owner | undefined} */
export function viewedOwner() {
  const kind = OWNER_KINDS.find(viewed);
  return kind && {kind, name: viewed(kind)};
}

/** @param {Owner | undefined} owner */
export const idOf = owner => (owner ? `${owner.kind} ${owner.name}` : '');

addEventListener('hashchange', redraw);
