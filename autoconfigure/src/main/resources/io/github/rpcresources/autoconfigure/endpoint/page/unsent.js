// The bytes that streams have written and their readers have yet to take.

import {streamName} from './batching.js';
import {format} from './format.js';
import {alarming, card} from './parts.js';
import {figures} from './readings.js';
import {figure, sentence, table, text} from './table.js';

/** @param {Api.StreamsSnapshot.Method[]} rows */
export function unsentCard(rows) {
  const {backpressure, unsentBytes, memoryLimit, held, unmeasured} = figures().streams;
  const summary = backpressure
    ? `${format.bytes(unsentBytes)} of ${format.bytes(memoryLimit)} in all streams; senders held: ${format.count(held)}`
    : `${format.bytes(unsentBytes)} in all streams, with backpressure off`;
  return card(
    'unsent',
    'Unsent bytes',
    summary,
    table(rows, {
      id: 'unsent',
      keyOf: row => `${row.side} ${row.name}`,
      sort: '-Unsent now',
      empty: unmeasured > 0 ? 'None that can be seen. The transport of some streams does not show them.' : 'No reader is behind.',
      columns: [
        text('Method', row => row.name, streamName),
        text('Side', row => row.side),
        figure('Unsent now', row => row.unsentBytes, format.bytes),
        figure('Stalled now', row => row.stalledStreams, alarming),
        figure('Total ended', row => row.endedByMemoryLimit + row.endedByStallTimeout, format.count),
        rows.some(row => row.notHeldBecause) && sentence('Not held because', row => row.notHeldBecause),
      ],
    }),
  );
}
