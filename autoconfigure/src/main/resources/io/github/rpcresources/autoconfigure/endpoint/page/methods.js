// The table of methods and routes, with those that matter most first.

import {cores, duration, failed, mostTime, priority, refusedLastMinute, unlessLedgerOff} from './columns.js';
import {format} from './format.js';
import {served, subjectsOf} from './owners.js';
import {ownerLink} from './parts.js';
import {figures} from './readings.js';
import {refusedIn} from './refusals.js';
import {figure, minor, table, text} from './table.js';
import {idOf, viewed} from './view.js';

export const FIRST_METHODS = 8;

/** @type {<R extends {name: string}>(rows: R[]) => R[]} */
export const filtered = rows => rows.filter(row => row.name.toLowerCase().includes(viewed('filter').trim().toLowerCase()));

/** First come those with refusals, then those that the advice names, and then the costliest. Housekeeping is last. */
function inOrderOfConcern() {
  const named = figures()
    .advice.filter(advice => advice.level !== 'notice')
    .flatMap(subjectsOf);
  /** @param {Served} row */
  const placeInAdvice = row => (named.includes(row.name) ? named.indexOf(row.name) : named.length);
  return served().sort(
    (a, b) =>
      refusedIn(b.refusals) - refusedIn(a.refusals) ||
      placeInAdvice(a) - placeInAdvice(b) ||
      Number(a.housekeeping) - Number(b.housekeeping) ||
      (b.cores ?? 0) - (a.cores ?? 0) ||
      b.callsPerSecond - a.callsPerSecond,
  );
}

export function methodsTable() {
  return table(filtered(inOrderOfConcern()), {
    id: 'methods',
    keyOf: idOf,
    firstRows: FIRST_METHODS,
    empty: viewed('filter').trim() ? 'No method or route has that in its name.' : 'No calls yet.',
    caption: unlessLedgerOff(
      'Unless you sort them, those with refusals come first, then those with a finding, then the costliest.',
    ),
    columns: [
      text(
        'Name',
        row => row.name,
        (_, row) => ownerLink(row),
      ),
      minor(priority),
      cores,
      figure('Calls a second', row => row.callsPerSecond, format.count),
      refusedLastMinute(row => refusedIn(row.refusals)),
      failed,
      minor(duration('p50')),
      duration('p99'),
      minor(figure('CPU a call, p99', row => row.cpuMicrosPerCall.p99, format.micros)),
      minor(figure('Allocated a call', row => row.allocatedBytesPerCall, format.bytes)),
      minor(figure('Open now', row => row.inFlight, format.count)),
      {...mostTime, style: 'text not-on-phone'},
    ],
  });
}
