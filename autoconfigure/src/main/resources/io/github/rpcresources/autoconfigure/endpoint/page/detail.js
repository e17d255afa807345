// The view of one method, route or job.

import {findings} from './advice.js';
import {byId, el, render} from './dom.js';
import {format} from './format.js';
import {alarming, card, code, facts, note} from './parts.js';
import {refusalTable} from './pools.js';
import {showProfile} from './profile.js';
import {data} from './readings.js';
import {figure, sentence, table, text} from './table.js';
import {atLeast, runningCard, streams, streamsCard, unsentCard} from './tables.js';
import {TimeChart} from './time-chart.js';
import {failuresCard, timeCard} from './time-split.js';
import {linkTo} from './view.js';
import {LEDGER_OFF, refusalKey} from './words.js';

const LEADERS = 20;

const chart = new TimeChart(byId('owner-chart'), {title: 'Cores', height: 160, write: format.cores, summary: 'mean'});

const durationChart = new TimeChart(byId('duration-chart'), {title: 'Duration', height: 140, write: format.micros, summary: 'peak'});
const rateChart = new TimeChart(byId('rate-chart'), {title: 'Calls a second', height: 100, write: format.count, summary: 'mean'});

/** A job's row has other names for some figures, and lacks the rest. */
const asCalls = row => ({
  calls: row.runs,
  inFlight: row.running,
  callsPerSecond: row.runsPerSecond,
  cpuMicrosPerCall: row.cpuMicrosPerRun,
  ...row,
});

function showCalls({kind, name}) {
  const of = figure => point => {
    const calls = point.calls?.find(each => each.kind === kind && each.name === name);
    return calls && figure(calls, point.seconds);
  };
  durationChart.show([
    {name: 'Duration p99', colour: 's1', value: of(calls => calls.p99Micros)},
    {name: 'Mean duration', colour: 'accent', value: of(calls => calls.meanMicros)},
  ]);
  rateChart.show([
    {name: 'Failed', colour: 'bad', value: of((calls, seconds) => calls.failed / seconds)},
    {name: 'Closed', colour: 'threads', value: of((calls, seconds) => calls.closed / seconds)},
  ]);
}

/** A point names only its leaders. If it has room for more, whoever it leaves out used nothing. */
function coresIn(point, {kind, name}) {
  const leaders = point[`${kind}s`] ?? {};
  if (Object.hasOwn(leaders, name)) return leaders[name];
  return data.about.cpuEnabled && Object.keys(leaders).length < LEADERS ? 0 : undefined;
}

function totals(row) {
  return card('totals', 'Cost', '',
    !data.about.cpuEnabled && note(LEDGER_OFF),
    facts([
      ['Cores, last minute', format.cores(row.cores)],
      ['Calls a second', format.count(row.callsPerSecond)],
      ['Open now', format.count(row.inFlight)],
    ]),
    el('h3', {}, 'Since startup'),
    facts([
      ['Calls', format.count(row.calls)],
      ['Failed', alarming(row.failed)],
      row.rejected !== undefined && ['Refused', alarming(row.rejected)],
      ['CPU', format.seconds(row.cpuSeconds)],
      ['Allocated a call', atLeast(row) + format.bytes(row.allocatedBytes / (row.calls - (row.rejected ?? 0)))],
      row.abandonedCpuSeconds !== undefined && ['CPU after a cancel', format.seconds(row.abandonedCpuSeconds)],
      row.stopped > 0 && ['Stopped', alarming(row.stopped)],
      row.wouldStop > 0 && ['Past a budget, in a dry run', alarming(row.wouldStop)],
      row.estimatedCpuSeconds > 0 &&
        ['CPU that is an estimate', `${format.seconds(row.estimatedCpuSeconds)} \u00b1 ${format.seconds(row.estimatedCpuErrorSeconds)}`],
      row.unmeasuredCalls > 0 && ['Calls not fully measured', format.count(row.unmeasuredCalls)],
    ]));
}

function perCall(row) {
  return card('per-call', 'Each call', 'in the last minute', table({
    id: 'per-call',
    rows: [
      {name: 'Duration', ...row.durationMicros},
      {name: 'CPU until its end', ...row.cpuMicrosPerCall},
      row.lateCpuMicrosPerCall > 0 && {name: 'CPU after its end', mean: row.lateCpuMicrosPerCall},
      row.waitMicros && {name: 'Wait to start', ...row.waitMicros},
    ].filter(Boolean),
    columns: [text('What', each => each.name), ...['mean', 'p50', 'p90', 'p99', 'max'].map(key => figure(key, each => each[key], format.micros))],
  }));
}

function settings({name}) {
  const isKnown = data.applied?.name === name;
  return card('settings', 'Settings', 'keys are under rpc-resources', table({
    id: 'settings',
    rows: isKnown ? data.applied.settings : [],
    empty: isKnown ? 'The app makes its own RpcResources, so its settings are in its code.' : 'They come with the next reading.',
    columns: [
      text('Setting', row => row.name),
      text('Value', row => row.value),
      sentence('Key', row => row.key ?? '', key => key && code(key)),
      sentence('From', row => row.source),
    ],
  }));
}

export function showDetail(owner) {
  const {kind, name} = owner;
  const found = data.figures[`${kind}s`].find(each => each.name === name);
  const row = found && asCalls(found);
  const isJob = kind === 'job';
  const isAboutIt = advice => advice.subject === name || advice.finding.includes(` ${name} `);
  const ownLimit = data.applied?.name === name && data.applied.settings.find(setting => setting.name === 'limit')?.key;
  const withLimit = key => (key?.startsWith('slots.') ? [...new Set([ownLimit || 'slots.limit', key])].join(', ') : key);
  const keyFor = reason => withLimit(refusalKey(reason));
  const ownStreams = streams().filter(stream => stream.name === name);
  render(byId('owner'),
    el('p', {}, el('a', {href: linkTo({[kind]: '', zoom: '', search: ''})}, '\u2190 Overview')),
    el('h2', {class: 'title', tabindex: -1}, name, row && el('small', {}, isJob ? 'job' : `${row.type ?? 'HTTP'}, ${row.priority} priority`)),
    findings(data.figures.advice.filter(isAboutIt)),
    row && timeCard(row),
    row ? el('div', {class: 'grid', 'data-key': 'figures'}, totals(row), perCall(row)) : note(`This server has no figures for such a ${kind}.`));
  chart.show([{name, colour: 's0', value: point => coresIn(point, owner)}]);
  showCalls(owner);
  showProfile(owner);
  render(byId('owner-tables'), row && [
    !isJob && failuresCard(row),
    !isJob && card('refusals', 'Refusals', '', refusalTable('refusals', row.rejectedByReason, keyFor)),
    !isJob && settings(owner),
    unsentCard(data.figures.streams.methods.filter(stream => stream.name === name)),
    ownStreams.length > 0 && streamsCard(ownStreams),
    runningCard(data.figures.cpu.runningCalls.filter(call => call.method === name)),
  ]);
}
