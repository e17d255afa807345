// A card for each slot pool.

import {depthChart} from './depth-chart.js';
import {el} from './dom.js';
import {format} from './format.js';
import {card, facts, note} from './parts.js';
import {figures} from './readings.js';
import {refusalTable} from './refusals.js';

/** @param {Api.SlotPoolSnapshot} pool */
export const isDryRun = pool => pool.wouldWait !== undefined;

/** @param {Api.SlotPoolSnapshot} pool @param {number} place */
function poolCard(pool, place) {
  const mode = pool.limit === undefined ? pool.mode : `${pool.mode} limit of ${pool.limit}`;
  return card(
    `pool-${place}`,
    `Pool ${pool.name}`,
    isDryRun(pool) ? `${mode}, in a dry run` : mode,
    facts([
      ['In use now', `${pool.inUse}`],
      ['Waiting now', `${pool.waiting}`],
      pool.waitingForThread > 0 && ['Waiting for a thread now', `${pool.waitingForThread}`],
      ['Depth p99, last minute', format.count(pool.depth.p99)],
      ['Wait for a slot p99, last minute', format.micros(pool.waitMicros.p99)],
      isDryRun(pool) && ['Would have waited, since startup', format.count(pool.wouldWait)],
      isDryRun(pool) && ['Would have been refused, since startup', format.count(pool.wouldReject)],
    ]),
    pool.limitReason && note(pool.limitReason),
    pool.depth.count === 0
      ? note('No arrivals in the last minute.')
      : el(
          'div',
          {},
          depthChart(Math.min(600, innerWidth - 40), pool),
          note('The depth that arrivals found in the last minute.'),
        ),
    pool.rejected > 0 && refusalTable(`refusals-${place}`, pool),
  );
}

export const poolCards = () => el('div', {id: 'pools', class: 'grid', 'data-key': 'pools'}, figures().slots.map(poolCard));
