// Where the time of one method's, route's or job's calls goes, and how they fail.

import {ranked} from './amounts.js';
import {el} from './dom.js';
import {format} from './format.js';
import {isRecalled} from './moment.js';
import {card, note} from './parts.js';
import {figure, sentence, table, text} from './table.js';
import {timeWords} from './words.js';

/** A kind with less is in the bar, and not in its legend. */
const LEAST_NAMED_SHARE = 0.005;

/** @param {Api.TimeKind} kind */
const colourOf = kind => `var(--time-${kind})`;

/** @param {Served['time']} time */
function bar(time) {
  const parts = ranked(time);
  return [
    el(
      'div',
      {class: 'split', 'aria-hidden': true, 'data-key': 'bar'},
      parts.map(({name, amount}) =>
        el('span', {'data-key': name, title: timeWords(name), style: {width: `${amount * 100}%`, background: colourOf(name)}}),
      ),
    ),
    el(
      'ul',
      {class: 'split-legend', 'data-key': 'legend'},
      parts
        .filter(part => part.amount >= LEAST_NAMED_SHARE)
        .map(({name, amount}) =>
          el(
            'li',
            {'data-key': name},
            el('i', {style: {background: colourOf(name)}}),
            `${timeWords(name)} `,
            el('strong', {}, format.percent(amount)),
          ),
        ),
    ),
  ];
}

/** @param {Pick<Served, 'time' | 'waitedFor'>} row */
export function timeCard({time, waitedFor}) {
  return card(
    'time',
    'Where its time goes',
    `in ${isRecalled() ? 'that' : 'the last'} minute, open calls included`,
    Object.keys(time).length === 0 ? note('It has had no call in the last minute.') : bar(time),
    table(waitedFor, {
      id: 'waited-for',
      keyOf: wait => `${wait.kind} ${wait.name}`,
      columns: [
        text('Waited for, or in', wait => wait.name),
        text('Kind', wait => timeWords(wait.kind)),
        waitedFor.some(wait => wait.holder) && sentence('Held by', wait => wait.holder),
        figure('Share of time', wait => wait.share, format.percent),
      ],
    }),
  );
}

/** @param {Served} row */
export function failuresCard({failedByStatus}) {
  return card(
    'failures',
    'Failures',
    'since startup',
    table(ranked(failedByStatus), {
      id: 'failures',
      empty: 'None.',
      columns: [text('Status', row => row.name), figure('Calls', row => row.amount, format.count)],
    }),
  );
}
