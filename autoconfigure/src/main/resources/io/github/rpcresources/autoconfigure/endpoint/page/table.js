// Sortable tables. Their order and length are part of the view.

import {byId, el, isInUse} from './dom.js';
import {button, note} from './parts.js';
import {changeView, viewed} from './view.js';

/** Columns. `value` is what a row is sorted by, and `show` makes the cell of that and the row. */
export const figure = (title, value, show) => ({title, value, show});
export const text = (title, value, show = String) => ({title, value, show, style: 'text'});
export const sentence = (title, value, show = String) => ({title, value, show, style: 'text long'});

const ascending = (a, b) => (typeof a === 'string' ? a.localeCompare(b) : (a ?? -1) - (b ?? -1));
const lastOrders = new Map();

/** `sort` is a column's title, with a minus before it for the greatest first. With none, the rows keep their order. */
export function table({id, rows, columns, sort = '', keyOf = row => row.name, empty, caption, firstRows = 25}) {
  if (rows.length === 0) return note(empty);
  const chosen = viewed(`sort-${id}`) || sort;
  const descending = chosen.startsWith('-');
  const by = columns.find(column => column.title === chosen.replace(/^-/, ''));
  const sorted = by ? [...rows].sort((a, b) => ascending(by.value(a), by.value(b)) * (descending ? -1 : 1)) : [...rows];

  // Rows hold still while somebody is about to click one, or is reading from it.
  const body = byId(`${id}-rows`);
  const last = lastOrders.get(id);
  if (body && last?.chosen === chosen && (body.matches(':hover') || isInUse(body))) {
    sorted.sort((a, b) => (last.places.get(keyOf(a)) ?? rows.length) - (last.places.get(keyOf(b)) ?? rows.length));
  }
  lastOrders.set(id, {chosen, places: new Map(sorted.map((row, place) => [keyOf(row), place]))});

  const showsAll = viewed(`all-${id}`) !== '';
  const header = column => el('th',
    {scope: 'col', class: column.style, 'aria-sort': column === by ? (descending ? 'descending' : 'ascending') : undefined},
    button(column.title, () => changeView({[`sort-${id}`]: ((column === by ? descending : column.style) ? '' : '-') + column.title})));
  const line = row => el('tr', {'data-key': keyOf(row)}, columns.map(column =>
    el('td', {class: column.style, 'data-label': column.title}, column.show(column.value(row), row))));
  return el('div', {},
    el('table', {},
      el('thead', {}, el('tr', {}, columns.map(header))),
      el('tbody', {id: `${id}-rows`}, (showsAll ? sorted : sorted.slice(0, firstRows)).map(line)),
      caption && el('caption', {}, caption)),
    rows.length > firstRows
      && button(showsAll ? `Show the first ${firstRows}` : `Show all ${rows.length}`, () => changeView({[`all-${id}`]: showsAll ? '' : 1})));
}
