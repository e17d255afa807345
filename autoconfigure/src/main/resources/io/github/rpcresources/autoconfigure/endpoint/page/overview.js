// The first view: what is wrong, where the CPU goes, and everything that there are figures for.

import {overridesCard} from './admin.js';
import {findings, verdict} from './advice.js';
import {byId, render} from './dom.js';
import {format, greatest, sum} from './format.js';
import {card, ownerLink, tile} from './parts.js';
import {isDryRun, poolCards} from './pools.js';
import {data, lastMinute, MINUTE} from './readings.js';
import {isOwnRoute} from './server.js';
import {callersCard, groupsCard, jobsCard, ownerTable, restOfProcess, runningCard, streams, streamsCard, unsentCard} from './tables.js';
import {showTimeline} from './timeline.js';
import {LEDGER_OFF} from './words.js';

const levelOf = share => (share >= 0.85 ? 'bad' : share >= 0.7 ? 'warn' : undefined);

function cpuTile() {
  const {availableCores, throttledShare, pressure} = data.figures.cpu;
  const shortage = [['throttled', throttledShare], ['pressure', pressure]]
    .filter(([, share]) => share >= 0.01)
    .map(([name, share]) => `; ${name} ${format.percent(share)}`);
  const cores = lastMinute().at(-1)?.cores.process ?? data.figures.cpu.cores;
  return tile('CPU, last few seconds', format.percent(Math.min(1, cores / availableCores)),
    `${format.cores(cores)} of ${format.count(availableCores)} cores${shortage.join('')}`, levelOf(cores / availableCores));
}

function costliestTile() {
  const title = 'Costliest, last minute';
  if (!data.about.cpuEnabled) return tile(title, 'Not measured', LEDGER_OFF);
  const top = greatest([...data.figures.methods, ...data.figures.routes.filter(route => !isOwnRoute(route.name))], row => row.cores);
  if (!top) return tile(title, 'None', 'No call has used any CPU');
  const link = data.figures.routes.includes(top) ? ownerLink('route', top.name) : ownerLink('method', top.name, top.name.split('/').at(-1));
  return tile(title, link, `${format.cores(top.cores)} cores`);
}

function slotsTile(pool) {
  const title = 'Slots in use now';
  if (isDryRun(pool)) return tile(title, `${pool.inUse}`, `A dry run: ${pool.limit === undefined ? 'nothing is' : `the limit of ${pool.limit} is not`} enforced`);
  if (pool.limit === undefined) return tile(title, `${pool.inUse}`, pool.waiting > 0 ? `${pool.waiting} waiting` : `No limit${pool.mode === 'adaptive' ? ' needed' : ''}`);
  if (pool.inUse > pool.limit) return tile(title, `${pool.inUse}`, `Over the limit of ${pool.limit}; ${pool.waiting} waiting`, 'bad');
  return tile(title, `${pool.inUse} of ${pool.limit}`, `${pool.waiting} waiting`, levelOf(pool.inUse / pool.limit));
}

function refusalsTile(pool) {
  // A server under a minute old has no older refusals, and its history lags by a few seconds.
  const isYoung = data.now - data.starts.at(-1) < MINUTE;
  const refused = isYoung ? pool.rejected : sum(lastMinute(), point => point.pools[0].rejected);
  return tile('Refused, last minute', format.count(refused), `${format.count(pool.rejected)} since startup`, refused > 0 ? 'bad' : undefined);
}

function loopTile() {
  const busy = greatest(data.figures.cpu.transportThreads, loop => loop.utilization)?.utilization;
  return tile('Busiest event loop', format.percent(busy), 'of a core, last minute', levelOf(busy));
}

export function showOverview() {
  const {advice, cpu, slots: [pool]} = data.figures;
  const isAnOverride = ({subject, finding}) =>
    finding.startsWith('It is overridden') && data.overrides.some(({key}) => subject === `rpc-resources.${key}`);
  const problems = advice.filter(each => !isAnOverride(each));
  render(byId('advice'), problems.length === 0 ? verdict() : findings(problems), overridesCard());
  render(byId('tiles'), cpuTile(), costliestTile(), slotsTile(pool), refusalsTile(pool), loopTile());
  showTimeline();
  render(byId('methods'), ownerTable('method', 'No calls yet.'));
  render(byId('tables'),
    card('routes', 'HTTP routes', '', ownerTable('route', 'No requests have been billed.')),
    jobsCard(),
    callersCard(),
    runningCard(cpu.runningCalls),
    poolCards(),
    groupsCard(),
    unsentCard(data.figures.streams.methods),
    streamsCard(streams()),
    restOfProcess());
}
