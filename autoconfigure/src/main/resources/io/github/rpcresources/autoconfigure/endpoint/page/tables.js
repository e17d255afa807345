// The tables of methods, routes, jobs, callers, calls, task groups, streams and threads.

import {askToCancel, howToOpen, mayWrite} from './admin.js';
import {el} from './dom.js';
import {format, sum} from './format.js';
import {alarming, button, card, meter, ownerLink, tag} from './parts.js';
import {data} from './readings.js';
import {figure, sentence, table, text} from './table.js';
import {OWNER_KINDS, viewed} from './view.js';
import {LEDGER_OFF, mainReason, threadKindWords, throttleWords, timeWords} from './words.js';

const PRIORITIES = ['critical', 'high', 'normal', 'low', 'background'];
const PERIODS = 'Cores, rates, shares and percentiles cover the last minute. Totals run from startup.';

/** Marks an allocation that lacks some calls', as on virtual threads. */
export const atLeast = row => (row.allocatedBytes > 0 && (row.unmeasuredAllocationCalls ?? row.unmeasuredAllocationRuns) > 0 ? 'over ' : '');

const priority = text('Priority', row => PRIORITIES.indexOf(row.priority), rank => PRIORITIES[rank]);
const cores = figure('Cores', row => row.cores, value => [format.cores(value), meter(value / data.figures.cpu.cores)]);
const totalCpu = figure('Total CPU', row => row.cpuSeconds, (value, row) => (row.estimatedCpuSeconds > 0 ? 'about ' : '') + format.seconds(value));
const calls = figure('Total calls', row => row.calls, format.count);
const failed = figure('Failed', row => row.failedShare, share => el('span', {class: share > 0.01 ? 'bad' : undefined}, format.percent(share)));
const durations = ['p50', 'p99'].map(key => figure(`Duration ${key}`, row => row.durationMicros[key], format.micros));
const totalAllocated = figure('Total allocated', row => row.allocatedBytes, (bytes, row) => atLeast(row) + format.bytes(bytes));
const wait = figure('Wait to start, p99', row => row.waitMicros.p99, format.micros);
const refused = figure('Total refused', row => row.rejected, alarming);
const against = (write, limit) => (value, row) => (limit(row) === undefined ? write(value) : `${write(value)} of ${write(limit(row))}`);
const unlessLedgerOff = words => (data.about.cpuEnabled ? words : LEDGER_OFF);

export function ownerTable(kind, empty) {
  const wanted = viewed('filter').trim().toLowerCase();
  return table({
    id: `${kind}s`,
    rows: data.figures[`${kind}s`].filter(row => row.name.toLowerCase().includes(wanted)),
    sort: data.about.cpuEnabled ? '-Cores' : '-Calls a second',
    empty: wanted ? `No ${kind} has that in its name.` : empty,
    caption: unlessLedgerOff(PERIODS),
    columns: [
      text(kind === 'method' ? 'Method' : 'Route', row => row.name, name => ownerLink(kind, name)),
      priority,
      cores,
      figure('Calls a second', row => row.callsPerSecond, format.count),
      failed,
      ...durations,
      figure('CPU a call, p99', row => row.cpuMicrosPerCall.p99, format.micros),
      wait,
      figure('Open now', row => row.inFlight, format.count),
      refused,
      totalCpu,
      totalAllocated,
    ],
  });
}

export function jobsCard() {
  return card('jobs', 'Jobs', 'scheduled methods and listeners', table({
    id: 'jobs',
    rows: data.figures.jobs,
    sort: '-Cores',
    firstRows: 10,
    empty: 'None has run. A listener shows once Spring observes it.',
    caption: PERIODS,
    columns: [
      text('Job', row => row.name, name => ownerLink('job', name)),
      cores,
      figure('Runs a second', row => row.runsPerSecond, format.count),
      failed,
      ...durations,
      figure('Running now', row => row.running, format.count),
      figure('Total runs', row => row.runs, format.count),
      totalCpu,
      totalAllocated,
    ],
  }));
}

export function callersCard() {
  const rows = data.figures.cpu.callers;
  const share = caller => caller.cores / sum(rows, row => row.cores);
  const before = new Map(data.recent[0].callers.map(caller => [caller.name, caller.rejected]));
  const named = (name, caller) => [
    el('span', {}, name),
    rows.length > 1 && share(caller) >= 0.5 && tag('heavy', 'warn'),
    caller.rejected > (before.get(name) ?? 0) && tag('being refused', 'bad'),
  ];
  return card('callers', 'Callers', '', table({
    id: 'callers',
    rows,
    sort: '-Cores',
    empty: unlessLedgerOff('None. They are named by a CallerResolver, or by rpc-resources.cpu.caller-header.'),
    caption: PERIODS,
    columns: [
      text('Caller', row => row.name, named),
      figure('Weight', row => row.weight, String),
      cores,
      figure('Share of CPU', row => share(row) || 0, format.percent),
      wait,
      calls,
      refused,
      figure('Share refused', row => Math.min(1, row.rejected / row.calls) || 0, format.percent),
    ],
  }));
}

export function runningCard(rows) {
  const kindOf = call => OWNER_KINDS.find(kind => data.figures[`${kind}s`].some(row => row.name === call.method));
  const isRpc = call => kindOf(call) === 'method';
  const state = call => (call.state === 'cpu' ? 'Running' : timeWords(call.state)) + (call.waitingFor ? `: ${call.waitingFor}` : '');
  const cancel = (_, call) => isRpc(call) && button('Cancel', () => askToCancel(call), {'aria-label': `Cancel call ${call.id}`});
  return card('running', 'Costliest and oldest running calls', 'now',
    table({
      id: 'running',
      rows,
      keyOf: call => call.id,
      empty: 'No running call is over a second old, or has used over 10 ms of CPU.',
      columns: [
        text('Method', call => call.method, (name, call) => [kindOf(call) ? ownerLink(kindOf(call), name) : name, call.abandoned && tag('abandoned', 'bad'), call.stalled && tag('stalled', 'bad')]),
        sentence('State', state),
        sentence('Caller', call => call.caller ?? ''),
        sentence('Thread', call => call.thread ?? ''),
        ...(rows.some(call => call.traceId) ? [sentence('Trace', call => call.traceId ?? '')] : []),
        ...(rows.some(call => call.unsentBytes) ? [figure('Unsent', call => call.unsentBytes, format.bytes)] : []),
        figure('CPU', call => call.cpuSeconds, format.seconds),
        figure('Age', call => call.ageSeconds, format.seconds),
        ...(mayWrite() ? [figure('Action', () => 0, cancel)] : []),
      ],
    }),
    rows.some(isRpc) && !mayWrite() && howToOpen('cancel a call', 'unrestricted'));
}

export function groupsCard() {
  const reason = group => mainReason(group.throttledSecondsByReason);
  return card('groups', 'Task groups', 'with their work for RPCs', table({
    id: 'groups',
    rows: data.figures.executor.groups,
    sort: '-Cores',
    empty: 'None. Define them under rpc-resources.executor.groups.',
    caption: PERIODS,
    columns: [
      text('Group', row => row.name),
      priority,
      figure('Cores', row => row.cores, against(format.cores, row => row.cpuLimit)),
      figure('Reserved now', row => row.reservedBytes, against(format.bytes, row => row.memoryLimit)),
      figure('Running now', row => row.running, format.count),
      figure('Queued now', row => row.queued, format.count),
      figure('Total done', row => row.completed, format.count),
      figure('Total failed', row => row.failed, alarming),
      refused,
      figure('Total held back', row => row.throttledSeconds, format.seconds),
      sentence('Mostly by', row => (reason(row) ? throttleWords(reason(row)) : '')),
    ],
  }));
}

/** Returns a row for each side of each stream, those that are not batched included. */
export function streams() {
  const {batching, methods} = data.figures;
  const notBatched = {
    off: 'Batching is off. rpc-resources.batching.enabled switches it on',
    unsupported: `Batching cannot work here: ${batching.reason}`,
    active: 'Its settings leave batching off',
  }[batching.state];
  const measured = new Map(batching.methods.map(row => [`${row.side} ${row.name}`, row]));
  const served = methods.filter(method => method.batched !== undefined).map(({name, batched}) => {
    const row = measured.get(`server ${name}`) ?? {name, side: 'server', reason: 'No stream yet'};
    return batched ? row : {...row, reason: notBatched};
  });
  return [...served, ...batching.methods.filter(row => row.side === 'client')];
}

export function streamsCard(rows) {
  const {state, memoryBytes, memoryLimit} = data.figures.batching;
  const memory = state === 'active' ? `, and holds ${format.bytes(memoryBytes)} of ${format.bytes(memoryLimit)}` : '';
  return card('streams', 'Streams', `batching is ${state}${memory}`, table({
    id: 'streams',
    rows,
    keyOf: row => `${row.side} ${row.name}`,
    sort: '-Total batched',
    empty: 'No method streams.',
    caption: 'Messages a batch cover the last minute. Totals are of messages, from startup.',
    columns: [
      text('Method', row => row.name, (name, row) => (row.side === 'server' ? ownerLink('method', name) : name)),
      text('Side', row => row.side),
      figure('Messages a batch', row => row.messagesPerBatch?.mean, format.count),
      figure('Total batched', row => row.messages, format.count),
      figure('Total read ahead', row => row.readAheadMessages, format.count),
      figure('Total unbatched', row => row.unbatchedMessages, format.count),
      sentence('Unbatched because', row => row.reason ?? ''),
    ],
  }));
}

/** It is left out while no stream is behind, and none has been ended. */
export function unsentCard(rows) {
  const {backpressure, unsentBytes, memoryLimit, held} = data.figures.streams;
  const summary = backpressure
    ? `${format.bytes(unsentBytes)} of ${format.bytes(memoryLimit)}; senders held: ${format.count(held)}`
    : `${format.bytes(unsentBytes)}, with backpressure off`;
  return rows.length > 0 && card('unsent', 'Unsent bytes', summary, table({
    id: 'unsent',
    rows,
    keyOf: row => `${row.side} ${row.name}`,
    sort: '-Unsent now',
    columns: [
      text('Method', row => row.name, (name, row) => (row.side === 'server' ? ownerLink('method', name) : name)),
      text('Side', row => row.side),
      figure('Unsent now', row => row.unsentBytes, format.bytes),
      figure('Stalled now', row => row.stalledStreams, alarming),
      figure('Total ended', row => row.endedByMemoryLimit + row.endedByStallTimeout, alarming),
      sentence('Not held, since', row => row.notHeldBecause ?? ''),
    ],
  }));
}

export function restOfProcess() {
  const {threads, transportThreads, scopes} = data.figures.cpu;
  const {perWakeUp} = data.figures.batching.calls;
  return el('div', {class: 'grid', 'data-key': 'rest'},
    card('threads', 'The rest of the process', 'CPU billed to nobody, by thread pool', table({
      id: 'threads',
      rows: threads,
      firstRows: 10,
      sort: '-Cores',
      empty: LEDGER_OFF,
      caption: PERIODS + (perWakeUp ? ` Batching runs ${format.count(perWakeUp)} calls for each wake-up of a thread.` : ''),
      columns: [text('Pool', row => row.name), text('Kind', row => threadKindWords(row.kind)), cores, totalCpu],
    })),
    el('div', {class: 'stack'},
      card('loops', 'Event loops', 'over the last minute', table({
        id: 'loops',
        rows: transportThreads,
        sort: '-Busy',
        empty: unlessLedgerOff('None has carried a call yet.'),
        columns: [text('Thread', row => row.name), figure('Busy', row => row.utilization, share => [format.percent(share), meter(share)])],
      })),
      card('scopes', 'Scopes', 'since startup', table({
        id: 'scopes',
        rows: scopes,
        sort: '-Total CPU',
        empty: unlessLedgerOff('None. Open one with resources.cpu().open(name).'),
        columns: [text('Scope', row => row.name), totalCpu, figure('Total allocated', row => row.allocatedBytes, format.bytes)],
      }))));
}
