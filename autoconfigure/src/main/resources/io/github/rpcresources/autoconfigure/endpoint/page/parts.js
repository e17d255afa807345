// Small pieces that the views share.

import {el} from './dom.js';
import {format} from './format.js';
import {linkTo, NO_OWNER} from './view.js';

/** @param {Child[]} text */
export const note = (...text) => el('p', {class: 'muted'}, text);

/** @param {string | undefined} text */
export const code = text => text && el('code', {}, text);

/** @param {string} text @param {string} style */
export const tag = (text, style) => el('span', {class: `tag ${style}`, 'data-key': text}, text);

/** @param {string} text @param {() => void} click @param {Attributes} attributes */
export const button = (text, click, attributes = {}) => el('button', {type: 'button', click, ...attributes}, text);

/** It is for a count of now or of the last minute. A total since startup would stay red for good. @param {number | undefined} count */
export const alarming = count => el('span', {class: count ? 'bad' : undefined}, format.count(count));

/** @param {number | undefined} share */
export const meter = share =>
  el('span', {class: 'meter'}, el('span', {style: {width: `${Math.min(100, Math.round((share ?? 0) * 100) || 0)}%`}}));

/** @param {string} id @param {string} title @param {string} aside @param {Child[]} content */
export const card = (id, title, aside, ...content) =>
  el('section', {id, class: 'card', 'data-key': id}, el('h2', {}, title, aside && el('small', {}, aside)), content);

/** @param {([name: string, value: Child] | false)[]} pairs */
export const facts = pairs =>
  el(
    'dl',
    {class: 'facts'},
    pairs.map(pair => pair && el('div', {'data-key': pair[0]}, el('dt', {}, pair[0]), el('dd', {}, pair[1]))),
  );

/** Lets a long name wrap after a slash, and not in the middle of a word. @param {string} name */
const wrapping = name => name.split(/(?<=\w\/)/).map((part, i) => [i > 0 && el('wbr', {}), part]);

/** @param {Owner} owner @param {string} text */
export const ownerLink = (owner, text = owner.name) =>
  el('a', {href: linkTo({...NO_OWNER, [owner.kind]: owner.name})}, wrapping(text));
