// What one method, route or job costs: in all, and for each call.

import {el} from './dom.js';
import {format} from './format.js';
import {alarming, card, facts, note} from './parts.js';
import {about} from './readings.js';
import {refusedIn} from './refusals.js';
import {figure, table, text} from './table.js';
import {LEDGER_OFF} from './words.js';

/**
 * Gives a job's figures the names that a method's have.
 *
 * @param {Served | Api.JobSnapshot} row
 * @returns {Partial<Api.MethodSnapshot>}
 */
const asCalls = row =>
  'runs' in row
    ? {
        ...row,
        calls: row.runs,
        inFlight: row.running,
        callsPerSecond: row.runsPerSecond,
        cpuMicrosPerCall: row.cpuMicrosPerRun,
        allocatedBytesPerCall: row.allocatedBytesPerRun,
        unmeasuredAllocationCalls: row.unmeasuredAllocationRuns,
      }
    : row;

/** @param {Partial<Api.MethodSnapshot>} row */
function totals(row) {
  return card(
    'totals',
    'Cost',
    'in the last minute',
    !about().cpuEnabled && note(LEDGER_OFF),
    facts([
      ['Cores', format.cores(row.cores)],
      ['Calls a second', format.count(row.callsPerSecond)],
      row.refusals !== undefined && ['Refused', alarming(refusedIn(row.refusals))],
      ['Failed', format.percent(row.failedShare)],
      ['Allocated a call that ran', format.bytes(row.allocatedBytesPerCall)],
      ['Open now', format.count(row.inFlight)],
      !!row.unsentBytes && ['Unsent now', format.bytes(row.unsentBytes)],
    ]),
    el('h3', {}, 'Since startup'),
    facts([
      ['Calls', format.count(row.calls)],
      ['Failed', format.count(row.failed)],
      row.rejected !== undefined && ['Refused', format.count(row.rejected)],
      ['CPU', format.seconds(row.cpuSeconds)],
      // Some calls' allocation may be missing, as on virtual threads.
      ['Allocated', (row.allocatedBytes && row.unmeasuredAllocationCalls ? 'over ' : '') + format.bytes(row.allocatedBytes)],
      row.abandonedCpuSeconds !== undefined && ['CPU after a cancel', format.seconds(row.abandonedCpuSeconds)],
      !!row.stopped && ['Stopped', format.count(row.stopped)],
      !!row.wouldStop && ['Past a budget, in a dry run', format.count(row.wouldStop)],
      !!row.estimatedCpuSeconds && [
        'CPU that is an estimate',
        `${format.seconds(row.estimatedCpuSeconds)} \u00b1 ${format.seconds(row.estimatedCpuErrorSeconds)}`,
      ],
      !!row.unmeasuredCalls && ['Calls not fully measured', format.count(row.unmeasuredCalls)],
    ]),
  );
}

/** @param {Partial<Api.MethodSnapshot>} row */
function perCall(row) {
  /** @type {(Partial<Api.Distribution> & {name: string})[]} */
  const rows = [
    {name: 'Duration', ...row.durationMicros},
    {name: 'CPU until its end', ...row.cpuMicrosPerCall},
  ];
  if (row.lateCpuMicrosPerCall) rows.push({name: 'CPU after its end', mean: row.lateCpuMicrosPerCall});
  if (row.waitMicros) rows.push({name: 'Wait to start', ...row.waitMicros});
  return card(
    'per-call',
    'Each call',
    'in the last minute',
    table(rows, {
      id: 'per-call',
      columns: [
        text('What', each => each.name),
        figure('mean', each => each.mean, format.micros),
        figure('p50', each => each.p50, format.micros),
        figure('p90', each => each.p90, format.micros),
        figure('p99', each => each.p99, format.micros),
        figure('max', each => each.max, format.micros),
      ],
    }),
  );
}

/** @param {Served | Api.JobSnapshot} row */
export const costCards = row => el('div', {class: 'grid', 'data-key': 'figures'}, totals(asCalls(row)), perCall(asCalls(row)));
