// Refusals in words, each with the setting that the server says refused it.

import {ranked, sum} from './amounts.js';
import {format} from './format.js';
import {alarming, code, note} from './parts.js';
import {figure, table, text} from './table.js';
import {refusalWords} from './words.js';

/** @param {Served['refusals']} refusals */
export const refusedIn = refusals => sum(refusals, refusal => refusal.count);

/** @param {string} id @param {Served | Api.SlotPoolSnapshot} refuser */
export function refusalTable(id, {refusals, rejectedByReason}) {
  const totals = ranked(rejectedByReason).map(({name, amount}) => `${refusalWords(name)}: ${format.count(amount)}.`);
  return [
    table(refusals, {
      id,
      keyOf: row => `${row.reason} ${row.key}`,
      empty: 'Nothing was refused in the last minute.',
      columns: [
        text('Refused because', row => refusalWords(row.reason)),
        text('By the setting', row => row.key, code),
        figure('Last minute', row => row.count, alarming),
      ],
    }),
    totals.length > 0 && note(`Since startup. ${totals.join(' ')}`),
  ];
}
