// The view, which lives in the URL's fragment and nowhere else, so that a link or a reload gives the same one.

const watchers = [];
const current = () => new URLSearchParams(location.hash.slice(1));

export const viewed = name => current().get(name) ?? '';

/** An empty value removes its key. */
export function linkTo(changes) {
  const view = current();
  for (const [name, value] of Object.entries(changes)) {
    if (value === '') view.delete(name);
    else view.set(name, value);
  }
  return '#' + view;
}

/** Unlike following a link, this adds nothing to the browser's history. */
export function changeView(changes) {
  history.replaceState(null, '', linkTo(changes));
  redraw();
}

export const redraw = () => watchers.forEach(watcher => watcher());
export const onRedraw = watcher => watchers.push(watcher);

export const OWNER_KINDS = ['method', 'route', 'job'];

/** The changes that close whichever is open. */
export const NO_OWNER = Object.fromEntries(OWNER_KINDS.map(kind => [kind, '']));

/** Returns the method, route or job that is open, if one is. */
export function viewedOwner() {
  const kind = OWNER_KINDS.find(viewed);
  return kind && {kind, name: viewed(kind)};
}

addEventListener('hashchange', redraw);
