// What batching does for calls and for each stream, and why it leaves any alone.

import {format} from './format.js';
import {card, facts, note, ownerLink} from './parts.js';
import {figures} from './readings.js';
import {figure, sentence, table, text} from './table.js';

/** @typedef {Partial<Api.BatchingSnapshot.Method> & {name: string, side: string}} Stream */

/** @param {string} name @param {Stream} stream */
export const streamName = (name, {side}) => (side === 'server' ? ownerLink({kind: 'method', name}) : name);

function whyNotBatched() {
  const {state, reason} = figures().batching;
  if (state === 'off') return 'Batching is off. rpc-resources.batching.enabled switches it on';
  return state === 'unsupported' ? `Batching cannot work here: ${reason}` : 'Its settings leave batching off';
}

/** Returns a row for each side of each stream, those that are not batched included. @returns {Stream[]} */
function streams() {
  const {batching, methods} = figures();
  const served = methods
    .filter(method => method.batched !== undefined)
    .map(({name, batched}) => {
      const row = batching.methods.find(each => each.side === 'server' && each.name === name) ?? {
        name,
        side: 'server',
        reason: 'No stream yet',
      };
      return batched ? row : {...row, reason: whyNotBatched()};
    });
  return [...served, ...batching.methods.filter(row => row.side === 'client')];
}

/** @param {Stream[]} rows */
const streamsTable = rows =>
  table(rows, {
    id: 'streams',
    keyOf: row => `${row.side} ${row.name}`,
    sort: '-Total batched',
    firstRows: 10,
    empty: 'No method streams.',
    caption: 'Messages a batch cover the last minute. Totals are of messages, from startup.',
    columns: [
      text('Stream', row => row.name, streamName),
      text('Side', row => row.side),
      figure('Messages a batch', row => row.messagesPerBatch?.mean, format.count),
      figure('Total batched', row => row.messages, format.count),
      figure('Total read ahead', row => row.readAheadMessages, format.count),
      figure('Total unbatched', row => row.unbatchedMessages, format.count),
      sentence('Unbatched because', row => row.reason),
    ],
  });

/** Returns the card for one method's streams, if it has any. @param {string} name */
export function streamsCard(name) {
  const own = streams().filter(stream => stream.name === name);
  return own.length > 0 && card('streams', 'Batching', '', streamsTable(own));
}

export function batchingCard() {
  const {state, memoryBytes, memoryLimit, calls} = figures().batching;
  return card(
    'batching',
    'Batching',
    '',
    facts([
      ['Of calls', calls.state],
      ['Calls for each wake-up of a thread, last minute', format.count(calls.perWakeUp)],
      ['Of streams', state],
      state === 'active' && ['Held now', `${format.bytes(memoryBytes)} of ${format.bytes(memoryLimit)}`],
    ]),
    calls.reason && note(`Why some calls are not batched: ${calls.reason}`),
    streamsTable(streams()),
  );
}
