// What has come of the user's actions, in a corner of the window.

import {byId, el} from './dom.js';
import {button} from './parts.js';

const NOTICE_MILLIS = 8000;

/** Shows something until the returned function is called. @param {Child} message @param {string} [style] */
export function showNotice(message, style) {
  const notice = el('p', {class: style}, message);
  byId('notices').append(notice);
  return () => notice.remove();
}

/** Shows something for a few seconds. They are counted again while a dialog is in front of it. @param {string} message */
export function notify(message) {
  const remove = showNotice(message);
  const expire = () => (document.hidden || document.querySelector('dialog') ? setTimeout(expire, NOTICE_MILLIS) : remove());
  setTimeout(expire, NOTICE_MILLIS);
}

/** Shows something until the user dismisses it. @param {string} message */
export function warn(message) {
  const remove = showNotice([el('span', {}, message), button('Dismiss', () => remove())], 'failure');
}
