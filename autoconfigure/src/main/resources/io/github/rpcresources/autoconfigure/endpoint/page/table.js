// Sortable tables. Their order and length are part of the view.

import {el, isSelected, selection} from './dom.js';
import {button, note} from './parts.js';
import {changeView, viewed} from './view.js';

/** For so long after the pointer has moved over a table, somebody may be about to click a row. */
const AIMING_MILLIS = 4000;

/**
 * A column of numbers. `show` makes a cell of its number and its row.
 *
 * @type {<R>(title: string, value: (row: R) => number | undefined, show: (value: number | undefined, row: R) => Child) => Column<R>}
 */
export const figure = (title, value, show) => ({title, value, cell: row => show(value(row), row)});

/** @type {<R>(title: string, value: (row: R) => string | undefined, show?: (value: string, row: R) => Child) => Column<R>} */
export const text = (title, value, show = String) => ({
  title,
  value,
  cell: row => show(value(row) ?? '', row),
  isText: true,
  style: 'text',
});

/** A column of text that may be long. @type {typeof text} */
export const sentence = (title, value, show) => ({...text(title, value, show), style: 'text long'});

/** @type {<R>(cell: (row: R) => Child) => Column<R>} */
export const action = cell => ({title: 'Action', value: () => undefined, cell, style: 'action'});

/** A column that a narrow window leaves out, since a row's own view has it too. @type {<R>(column: Column<R>) => Column<R>} */
export const minor = column => ({...column, style: `${column.style ?? ''} minor`});

/** @param {string | number | undefined} a @param {string | number | undefined} b */
const ascending = (a, b) =>
  typeof a === 'string' || typeof b === 'string' ? `${a ?? ''}`.localeCompare(`${b ?? ''}`) : (a ?? -1) - (b ?? -1);

/** @type {Map<string, {chosen: string, places: Map<string, number>}>} */
const lastOrders = new Map();
let pointerMovedAt = -Infinity;

addEventListener('pointermove', ({pointerType, timeStamp}) => {
  if (pointerType === 'mouse') pointerMovedAt = timeStamp;
});

/**
 * Keeps rows in their places while somebody is about to click one, or has selected from one.
 *
 * @template R
 * @param {R[]} sorted
 * @param {string} id
 * @param {string} chosen The order that was asked for.
 * @param {(row: R) => string} keyOf
 */
function heldStill(sorted, id, chosen, keyOf) {
  const body = document.getElementById(`${id}-rows`);
  const last = lastOrders.get(id);
  let rows = sorted;
  if (body && last?.chosen === chosen) {
    const isAimedAt = body.matches(':hover') && performance.now() - pointerMovedAt < AIMING_MILLIS;
    /** @param {R} row */
    const placeOf = row => last.places.get(keyOf(row)) ?? last.places.size;
    if (isAimedAt || isSelected(body)) rows = sorted.toSorted((a, b) => placeOf(a) - placeOf(b));
    if (isSelected(body) && rows.some((row, place) => row !== sorted[place])) selection.holdsBack = true;
  }
  lastOrders.set(id, {chosen, places: new Map(rows.map((row, place) => [keyOf(row), place]))});
  return rows;
}

/**
 * @template R
 * @param {R[]} rows
 * @param {object} options
 * @param {string} options.id
 * @param {(Column<NoInfer<R>> | false | undefined)[]} options.columns
 * @param {string} [options.sort] A column's title, with a minus before it for the greatest first. With none, rows keep their order.
 * @param {(row: R) => string} [options.keyOf] What tells a row from the others, if its first column does not.
 * @param {string} [options.empty]
 * @param {string} [options.caption]
 * @param {number} [options.firstRows]
 */
export function table(rows, {id, columns: wanted, sort = '', keyOf, empty, caption, firstRows = 25}) {
  if (rows.length === 0) return empty && note(empty);
  const columns = wanted.filter(column => !!column);
  const keyFor = keyOf ?? (row => `${columns[0].value(row)}`);
  const chosen = viewed(`sort-${id}`) || sort;
  const descending = chosen.startsWith('-');
  const by = columns.find(column => column.title === chosen.replace(/^-/, ''));
  const sorted = heldStill(
    by ? rows.toSorted((a, b) => ascending(by.value(a), by.value(b)) * (descending ? -1 : 1)) : rows,
    id,
    chosen,
    keyFor,
  );
  const showsAll = viewed(`all-${id}`) !== '';

  /** A third press of a title goes back to the table's own order. @param {Column<R>} column */
  const nextOrder = ({title, isText}) => {
    const [first, second] = isText ? [title, `-${title}`] : [`-${title}`, title];
    return chosen === first ? second : chosen === second ? '' : first;
  };
  const headers = columns.map(column =>
    el(
      'th',
      {scope: 'col', class: column.style, 'aria-sort': column === by ? (descending ? 'descending' : 'ascending') : undefined},
      column.style === 'action' ? column.title : button(column.title, () => changeView({[`sort-${id}`]: nextOrder(column)})),
    ),
  );
  const lines = (showsAll ? sorted : sorted.slice(0, firstRows)).map(row =>
    el(
      'tr',
      {'data-key': keyFor(row)},
      columns.map(column => el('td', {class: column.style, 'data-label': column.title}, column.cell(row))),
    ),
  );
  return el(
    'div',
    {class: 'table', 'data-key': id},
    el('table', {}, el('thead', {}, el('tr', {}, headers)), el('tbody', {id: `${id}-rows`}, lines)),
    (caption || rows.length > firstRows) &&
      el(
        'div',
        {class: 'buttons foot'},
        rows.length > firstRows &&
          button(showsAll ? `Show the first ${firstRows}` : `Show all ${rows.length}`, () =>
            changeView({[`all-${id}`]: showsAll ? '' : 1}),
          ),
        caption && note(caption),
      ),
  );
}
