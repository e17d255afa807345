// The overview's summary, in five figures.

import {greatest, totalsBy} from './amounts.js';
import {el} from './dom.js';
import {format} from './format.js';
import {lastMinute} from './moment.js';
import {servedForUsers} from './owners.js';
import {code, note, ownerLink} from './parts.js';
import {isDryRun} from './pools.js';
import {about, figures} from './readings.js';
import {refusedIn} from './refusals.js';
import {LEDGER_OFF} from './words.js';

/** @param {string} title @param {Child} value @param {Child} detail @param {string} [style] */
export const tile = (title, value, detail, style) =>
  el('div', {class: 'card'}, note(title), el('strong', {class: style}, value), note(detail));

/** @param {number} share */
const styleOf = (share = 0) => (share >= 0.85 ? 'bad' : share >= 0.7 ? 'warn' : undefined);

function cpuTile() {
  const {availableCores, throttledShare = 0, pressure = 0} = figures().cpu;
  const cores = lastMinute().at(-1)?.cores.process ?? figures().cpu.cores;
  const share = cores === undefined ? undefined : Math.min(1, cores / availableCores);
  const detail = [
    `${format.cores(cores)} of ${format.count(availableCores)} cores`,
    throttledShare >= 0.01 && `; throttled ${format.percent(throttledShare)}`,
    pressure >= 0.01 && `; pressure ${format.percent(pressure)}`,
    Math.max(throttledShare, pressure) >= 0.01 && ' in the last minute',
  ];
  return tile('CPU, last few seconds', format.percent(share), detail, styleOf(share));
}

function costliestTile() {
  const title = 'Costliest, last minute';
  if (!about().cpuEnabled) return tile(title, 'Not measured', LEDGER_OFF);
  const top = greatest(servedForUsers(), row => row.cores);
  if (!top) return tile(title, 'None', 'No call has used any CPU');
  return tile(
    title,
    ownerLink(top, top.kind === 'method' ? top.name.split('/').at(-1) : top.name),
    `${format.cores(top.cores)} cores`,
  );
}

/** @param {Api.SlotPoolSnapshot} pool */
function slotsTile(pool) {
  const title = 'Slots in use now';
  const {inUse, limit, waiting} = pool;
  if (isDryRun(pool))
    return tile(title, `${inUse}`, `A dry run: ${limit === undefined ? 'nothing is' : `the limit of ${limit} is not`} enforced`);
  if (limit === undefined)
    return tile(title, `${inUse}`, waiting > 0 ? `${waiting} waiting` : `No limit${pool.mode === 'adaptive' ? ' needed' : ''}`);
  if (inUse > limit) return tile(title, `${inUse}`, `Over the limit of ${limit}; ${waiting} waiting`, 'bad');
  return tile(title, `${inUse} of ${limit}`, `${waiting} waiting`, styleOf(inUse / limit));
}

function refusalsTile() {
  const refusals = servedForUsers().flatMap(row => row.refusals);
  const refused = refusedIn(refusals);
  const [most] = totalsBy(
    refusals,
    refusal => refusal.key ?? '',
    refusal => refusal.count,
  );
  const detail = most?.name && [most.amount < refused ? 'most by ' : 'by ', code(most.name)];
  return tile('Refused, last minute', format.count(refused), detail || 'calls', refused > 0 ? 'bad' : undefined);
}

function loopTile() {
  const busy = greatest(figures().cpu.transportThreads, loop => loop.utilization)?.utilization;
  return tile('Busiest event loop', format.percent(busy), 'of a core, last minute', styleOf(busy));
}

export const tiles = () => [cpuTile(), costliestTile(), slotsTile(figures().slots[0]), refusalsTile(), loopTile()];
