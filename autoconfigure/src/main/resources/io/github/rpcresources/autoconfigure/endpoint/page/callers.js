// The table of callers.

import {limitButton} from './caller-limit.js';
import {refusedLastMinute, unlessLedgerOff} from './columns.js';
import {el} from './dom.js';
import {format} from './format.js';
import {card, meter, tag} from './parts.js';
import {figures} from './readings.js';
import {action, figure, table, text} from './table.js';

/** @param {Api.CpuSnapshot.Caller} caller */
const capsOf = ({callsPerSecondLimit, cpuLimit}) =>
  [
    callsPerSecondLimit !== undefined && `${format.count(callsPerSecondLimit)} calls a second`,
    cpuLimit !== undefined && (/^[\d.]+$/.test(cpuLimit) ? `${cpuLimit} cores` : `${cpuLimit} of the CPU`),
  ]
    .filter(Boolean)
    .join(', ') || 'None';

export function callersCard() {
  const costliestFirst = figures().cpu.callers.toSorted((a, b) => b.cores - a.cores);
  return card(
    'callers',
    'Callers',
    'in the last minute',
    table(costliestFirst, {
      id: 'callers',
      sort: '-Share of excess demand',
      firstRows: 10,
      empty: unlessLedgerOff('None. They are named by a CallerResolver, or by rpc-resources.cpu.caller-header.'),
      caption: 'Excess demand is the work that found no slot free, refused calls included.',
      columns: [
        text(
          'Caller',
          row => row.name,
          (name, row) => [
            el('span', {}, name),
            row.heavy && tag('heavy', 'warn'),
            row.rejectedLastMinute > 0 && tag('being refused', 'bad'),
          ],
        ),
        figure(
          'Share of excess demand',
          row => row.demandShare,
          share => [format.percent(share), share !== undefined && meter(share)],
        ),
        figure('Calls a second', row => row.callsPerSecond, format.count),
        refusedLastMinute(row => row.rejectedLastMinute),
        figure('Cores', row => row.cores, format.cores),
        figure('Wait for a slot, p99', row => row.waitMicros.p99, format.micros),
        figure('Weight', row => row.weight, String),
        text('Caps', capsOf),
        action(row => limitButton(row, 'Limit')),
      ],
    }),
  );
}
