// The CPU that no call used: thread pools, event loops and scopes.

import {cores, totalCpu, unlessLedgerOff} from './columns.js';
import {el} from './dom.js';
import {format} from './format.js';
import {card, meter} from './parts.js';
import {figures} from './readings.js';
import {figure, table, text} from './table.js';
import {threadKindWords} from './words.js';

export function threadCards() {
  const {threads, transportThreads, scopes} = figures().cpu;
  return el(
    'div',
    {class: 'grid', 'data-key': 'rest'},
    card(
      'threads',
      'CPU outside any call',
      'by thread pool',
      table(threads, {
        id: 'threads',
        firstRows: 10,
        sort: '-Cores',
        empty: unlessLedgerOff('None yet.'),
        caption: 'Cores cover the last minute. Totals run from startup.',
        columns: [text('Pool', row => row.name), text('Kind', row => threadKindWords(row.kind)), cores, totalCpu],
      }),
    ),
    el(
      'div',
      {class: 'stack'},
      card(
        'loops',
        'Event loops',
        'over the last minute',
        table(transportThreads, {
          id: 'loops',
          sort: '-Busy',
          empty: unlessLedgerOff('None has carried a call yet.'),
          columns: [
            text('Thread', row => row.name),
            figure(
              'Busy',
              row => row.utilization,
              share => [format.percent(share), meter(share)],
            ),
          ],
        }),
      ),
      card(
        'scopes',
        'Scopes',
        'since startup',
        table(scopes, {
          id: 'scopes',
          sort: '-Total CPU',
          empty: unlessLedgerOff('None. Open one with resources.cpu().open(name).'),
          columns: [text('Scope', row => row.name), totalCpu, figure('Total allocated', row => row.allocatedBytes, format.bytes)],
        }),
      ),
    ),
  );
}
