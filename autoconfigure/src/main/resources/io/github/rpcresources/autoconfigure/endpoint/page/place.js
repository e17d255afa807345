// Goes between the overview and the view of a method, route or job, and keeps the user's place in the overview.

import {byId} from './dom.js';
import {idOf} from './view.js';

let shown = '';

/** Where the overview was scrolled to when it was left, and the link that led away. @type {{top: number, link: Element | null}} */
let left = {top: 0, link: null};

history.scrollRestoration = 'manual';

/** @param {Owner | undefined} owner @param {() => void} draw */
export function switchTo(owner, draw) {
  const hasChanged = idOf(owner) !== shown;
  if (hasChanged && shown === '') left = {top: scrollY, link: document.activeElement};
  shown = idOf(owner);
  byId('overview').hidden = owner !== undefined;
  byId('detail').hidden = owner === undefined;
  draw();
  if (!hasChanged) return;
  scrollTo(0, owner ? 0 : left.top);
  const link = left.link instanceof HTMLAnchorElement && left.link.isConnected ? left.link : byId('home');
  (owner ? byId('title') : link).focus({preventScroll: true});
}
