// Small pieces that the views share.

import {el} from './dom.js';
import {format} from './format.js';
import {linkTo, NO_OWNER} from './view.js';

export const note = (...text) => el('p', {class: 'muted'}, text);
export const code = text => el('code', {}, text);
export const tag = (text, level) => el('span', {class: `tag ${level}`}, text);
export const button = (text, click, attributes = {}) => el('button', {type: 'button', click, ...attributes}, text);
export const alarming = value => el('span', {class: value > 0 ? 'bad' : undefined}, format.count(value));
export const meter = share =>
  el('span', {class: 'meter'}, el('span', {style: {width: Math.min(100, Math.round(share * 100) || 0) + '%'}}));

export const card = (id, title, aside, ...content) =>
  el('section', {id, class: 'card', 'data-key': id}, el('h2', {}, title, aside && el('small', {}, aside)), content);

/** Takes pairs of a name and a value. */
export const facts = pairs => el('dl', {class: 'facts'}, pairs.filter(Boolean).map(([name, value]) =>
  el('div', {'data-key': name}, el('dt', {}, name), el('dd', {}, value))));

export const tile = (title, value, detail, level) =>
  el('div', {class: 'card'}, note(title), el('strong', {class: level}, value), note(detail));

/** `kind` is `method`, `route` or `job`. */
export const ownerLink = (kind, name, text = name) => el('a', {href: linkTo({...NO_OWNER, [kind]: name})}, text);
