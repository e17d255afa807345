// A card for each slot pool, and refusals in words.

import {depthChart} from './depth-chart.js';
import {el} from './dom.js';
import {format} from './format.js';
import {alarming, card, code, facts, note} from './parts.js';
import {data} from './readings.js';
import {figure, table, text} from './table.js';
import {refusalKey, refusalWords} from './words.js';

export const isDryRun = pool => pool.wouldWait !== undefined;

/** `keyFor` gives the property that bears on a reason. The app's own pools have none. */
export function refusalTable(id, byReason, keyFor) {
  const rows = Object.entries(byReason).filter(([, count]) => count > 0).map(([name, count]) => ({name, count}));
  return table({id, rows, sort: '-Since startup', empty: 'Nothing has been refused.', columns: [
    text('Refused because', row => refusalWords(row.name)),
    figure('Since startup', row => row.count, format.count),
    ...(keyFor ? [text('Setting', row => keyFor(row.name) ?? '', key => key && code(key))] : []),
  ]});
}

/** Returns a pool's arrivals of the last minute that this page saw. Totals would hide an incident after a long uptime. */
function recentArrivals(pool) {
  const {at, pools} = data.recent[0];
  const before = pools.find(({name}) => name === pool.name);
  if (!(before?.arrivals < pool.arrivals)) return {...pool, period: 'since startup'};
  return {
    ...pool,
    period: `in the last ${Math.ceil((data.now - at) / 1000)} s`,
    arrivals: pool.arrivals - before.arrivals,
    depthBuckets: pool.depthBuckets.map(({le, count}, i) => ({le, count: count - before.depthBuckets[i].count})),
  };
}

function poolCard(pool, place) {
  const recent = recentArrivals(pool);
  const mode = pool.limit === undefined ? pool.mode : `${pool.mode} limit of ${pool.limit}`;
  return card(`pool-${place}`, `Pool ${pool.name}`, isDryRun(pool) ? `${mode}, in a dry run` : mode,
    facts([
      ['In use now', `${pool.inUse}`],
      ['Waiting now', `${pool.waiting}`],
      pool.waitingForThread > 0 && ['Waiting for a thread now', `${pool.waitingForThread}`],
      ['Depth p99, last minute', format.count(pool.depth.p99)],
      ['Wait for a slot p99, last minute', format.micros(pool.waitMicros.p99)],
      isDryRun(pool) && ['Would have waited, since startup', format.count(pool.wouldWait)],
      isDryRun(pool) && ['Would have been refused, since startup', alarming(pool.wouldReject)],
    ]),
    pool.limitReason && note(pool.limitReason),
    recent.arrivals === 0
      ? note('No arrivals yet.')
      : el('div', {}, depthChart(Math.min(600, innerWidth - 40), recent), note(`The depth that arrivals found ${recent.period}.`)),
    pool.rejected > 0 && refusalTable(`refusals-${place}`, pool.rejectedByReason, place === 0 && refusalKey));
}

export const poolCards = () => el('div', {id: 'pools', class: 'grid', 'data-key': 'pools'}, data.figures.slots.map(poolCard));
