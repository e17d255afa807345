// The table of task groups, with what holds each back.

import {ranked} from './amounts.js';
import {priority} from './columns.js';
import {el} from './dom.js';
import {format} from './format.js';
import {card} from './parts.js';
import {figures} from './readings.js';
import {figure, sentence, table, text} from './table.js';
import {throttleWords} from './words.js';

/** @type {(write: (value: number | undefined) => string, value: number | undefined, limit: number | undefined) => string} */
const against = (write, value, limit) => (limit === undefined ? write(value) : `${write(value)} of ${write(limit)}`);

/** @param {Api.ExecutorSnapshot.Group} group */
const recentHolds = group =>
  ranked(group.throttledSecondsLastMinute).map(({name, amount}) => `${throttleWords(name)}: ${format.seconds(amount)}`);

export function groupsCard() {
  return card(
    'groups',
    'Task groups',
    'with their work for RPCs',
    table(figures().executor.groups, {
      id: 'groups',
      sort: '-Cores',
      empty: 'None. Define them under rpc-resources.executor.groups.',
      caption: 'Cores cover the last minute. Totals run from startup.',
      columns: [
        text('Group', row => row.name),
        priority,
        figure(
          'Cores',
          row => row.cores,
          (cores, row) => against(format.cores, cores, row.cpuLimit),
        ),
        figure(
          'Reserved now',
          row => row.reservedBytes,
          (bytes, row) => against(format.bytes, bytes, row.memoryLimit),
        ),
        figure('Running now', row => row.running, format.count),
        figure('Queued now', row => row.queued, format.count),
        sentence('Held back now by', row => (row.throttledBy ? throttleWords(row.throttledBy) : 'Nothing')),
        sentence(
          'In the last minute by',
          row => recentHolds(row).join(),
          (holds, row) => (holds ? recentHolds(row).map(hold => el('div', {}, hold)) : 'Nothing'),
        ),
        figure('Total done', row => row.completed, format.count),
        figure('Total failed', row => row.failed, format.count),
        figure('Total refused', row => row.rejected, format.count),
      ],
    }),
  );
}
