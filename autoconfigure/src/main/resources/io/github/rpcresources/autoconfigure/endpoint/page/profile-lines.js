// The lines of a profile that compute or wait the most. A line of the app's own has the samples of the libraries that it calls.

import {sum, totalsBy} from './amounts.js';
import {format} from './format.js';
import {ownLine, shortName} from './frames.js';
import {figure, sentence, table, text} from './table.js';
import {timeWords} from './words.js';

const LINES = 5;

/** @param {Api.Profile.Holder | undefined} holder */
const heldBy = holder =>
  holder && `${holder.inferred ? 'Probably ' : ''}${holder.owner}, at ${shortName(ownLine(holder.frames))}`;

/** In a wall profile a line may wait in several ways, and has a row for each. @param {Api.Profile.Stack} stack */
const keyOf = stack => `${stack.kind ?? ''} ${ownLine(stack.frames)}`;

/** @param {Api.Profile} profile */
export function profileLines({stacks, mode}) {
  const total = sum(stacks, stack => stack.samples);
  const rows = totalsBy(stacks, keyOf, stack => stack.samples)
    .slice(0, LINES)
    .map(({name, amount}) => {
      const own = stacks.filter(stack => keyOf(stack) === name);
      return {
        key: name,
        line: ownLine(own[0].frames),
        kind: own[0].kind,
        holder: own.find(stack => stack.holder)?.holder,
        share: amount / total,
      };
    });
  return table(rows, {
    id: 'lines',
    keyOf: row => row.key,
    columns: [
      text(mode === 'wall' ? 'Where its calls are' : 'Hottest lines', row => row.line),
      mode === 'wall' && text('Kind', row => row.kind && timeWords(row.kind)),
      rows.some(row => row.holder) && sentence('Held by', row => heldBy(row.holder)),
      figure('Share of samples', row => row.share, format.percent),
    ],
  });
}
