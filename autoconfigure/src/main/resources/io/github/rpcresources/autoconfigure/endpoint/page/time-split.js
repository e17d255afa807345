// Where the time of one method's, route's or job's calls goes, and how they fail.

import {el} from './dom.js';
import {format} from './format.js';
import {card, note} from './parts.js';
import {figure, sentence, table, text} from './table.js';
import {timeWords} from './words.js';

/** A kind with less is in the bar, and not in its legend. */
const LEAST_NAMED_SHARE = 0.005;

function bar(time) {
  const parts = Object.entries(time).sort(([, a], [, b]) => b - a);
  const colour = kind => `var(--time-${kind})`;
  return [
    el('div', {class: 'split', 'aria-hidden': true, 'data-key': 'bar'}, parts.map(([kind, share]) =>
      el('span', {'data-key': kind, title: timeWords(kind), style: {width: `${share * 100}%`, background: colour(kind)}}))),
    el('ul', {class: 'split-legend', 'data-key': 'legend'}, parts.filter(([, share]) => share >= LEAST_NAMED_SHARE).map(([kind, share]) =>
      el('li', {'data-key': kind}, el('i', {style: {background: colour(kind)}}), `${timeWords(kind)} `, el('strong', {}, format.percent(share))))),
  ];
}

export function timeCard({time, waitedFor}) {
  return card('time', 'Where its time goes', 'in the last minute, open calls included',
    Object.keys(time).length === 0 ? note('It has had no call in the last minute.') : bar(time),
    waitedFor.length > 0 && table({
      id: 'waited-for',
      rows: waitedFor,
      keyOf: wait => `${wait.kind} ${wait.name}`,
      columns: [
        text('Waited for, or in', wait => wait.name),
        text('Kind', wait => timeWords(wait.kind)),
        sentence('Held by', wait => wait.holder ?? ''),
        figure('Share of time', wait => wait.share, format.percent),
      ],
    }));
}

export function failuresCard({failedByStatus}) {
  return card('failures', 'Failures', 'since startup', table({
    id: 'failures',
    rows: Object.entries(failedByStatus).map(([name, calls]) => ({name, calls})),
    sort: '-Calls',
    empty: 'None.',
    columns: [text('Status', row => row.name), figure('Calls', row => row.calls, format.count)],
  }));
}
