// Columns that several tables have.

import {ranked} from './amounts.js';

import {format} from './format.js';
import {alarming, meter} from './parts.js';
import {about, figures} from './readings.js';
import {figure, text} from './table.js';
import {LEDGER_OFF, timeWords} from './words.js';

/** @type {Record<Api.Priority, number>} */
const PRIORITY_RANKS = {critical: 0, high: 1, normal: 2, low: 3, background: 4};

/** @param {string} words */
export const unlessLedgerOff = words => (about().cpuEnabled ? words : LEDGER_OFF);

/** @type {Column<{priority: Api.Priority}>} */
export const priority = {...text('Priority', row => row.priority), value: row => PRIORITY_RANKS[row.priority]};

/** @type {Column<{cores?: number}>} */
export const cores = figure(
  'Cores',
  row => row.cores,
  value => [format.cores(value), meter((value ?? 0) / (figures().cpu.cores ?? Infinity))],
);

/** @type {Column<{cpuSeconds?: number, estimatedCpuSeconds?: number}>} */
export const totalCpu = figure(
  'Total CPU',
  row => row.cpuSeconds,
  (value, row) => (row.estimatedCpuSeconds ? 'about ' : '') + format.seconds(value),
);

/** @type {Column<{failedShare?: number}>} */
export const failed = figure('Failed', row => row.failedShare, format.percent);

/** @type {(key: 'p50' | 'p99') => Column<{durationMicros: Api.Distribution}>} */
export const duration = key => figure(`Duration ${key}`, row => row.durationMicros[key], format.micros);

/** @type {Column<{time: Api.MethodSnapshot['time']}>} */
export const mostTime = text('Most of its time', row => {
  const [most] = ranked(row.time);
  return most && `${timeWords(most.name)}, ${format.percent(most.amount)}`;
});

/** @type {<R>(count: (row: R) => number) => Column<R>} */
export const refusedLastMinute = count => figure('Refused', count, alarming);
