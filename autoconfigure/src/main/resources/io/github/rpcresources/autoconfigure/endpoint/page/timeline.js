// The overview's charts: CPU by owner, and beneath it one pool's depth, waits and refusals.

import {sum} from './amounts.js';
import {byId, el, render} from './dom.js';
import {format} from './format.js';
import {shownPoints} from './moment.js';
import {served} from './owners.js';
import {button, ownerLink} from './parts.js';
import {about, figures} from './readings.js';
import {coresIn} from './recalled.js';
import {TimeChart} from './time-chart.js';
import {changeView, idOf, viewed} from './view.js';

const NAMED_OWNERS = 6;

const cpu = new TimeChart(byId('cpu-chart'), {title: 'Cores', height: 280, write: format.cores, summary: 'mean'});
const depth = new TimeChart(byId('depth-chart'), {title: 'Depth', height: 100, write: format.count, summary: 'peak'});
const wait = new TimeChart(byId('wait-chart'), {title: 'Wait', height: 100, write: format.micros, summary: 'peak'});
const refusals = new TimeChart(byId('refusal-chart'), {
  title: 'Calls a second',
  height: 100,
  write: format.count,
  summary: 'mean',
});

/** @typedef {Owner & {id: string, used: number}} Leader */

/**
 * The method or route that has each colour. It keeps that, and its place in the stack, for as long as it is named.
 *
 * @type {(Leader | undefined)[]}
 */
const named = Array(NAMED_OWNERS).fill(undefined);

function nameTheCostliest() {
  const housekeeping = new Set(
    served()
      .filter(row => row.housekeeping)
      .map(idOf),
  );
  /** @type {Map<string, Leader>} */
  const owners = new Map();
  for (const point of shownPoints()) {
    for (const kind of /** @type {const} */ (['method', 'route'])) {
      for (const [name, cores] of Object.entries(point[`${kind}s`])) {
        const id = idOf({kind, name});
        if (!housekeeping.has(id)) owners.set(id, {id, kind, name, used: (owners.get(id)?.used ?? 0) + cores});
      }
    }
  }
  /** One that is named already has a head start, so that near equals do not take turns. @param {Leader} owner */
  const weight = owner => owner.used * (named.some(each => each?.id === owner.id) ? 1.5 : 1);
  const leaders = [...owners.values()].sort((a, b) => weight(b) - weight(a)).slice(0, NAMED_OWNERS);
  const newcomers = leaders.filter(leader => !named.some(each => each?.id === leader.id));
  named.forEach((owner, i) => {
    if (!leaders.some(leader => leader.id === owner?.id)) named[i] = newcomers.shift();
  });
}

/** @returns {Series[]} */
function cpuSeries() {
  nameTheCostliest();
  /** @type {(kind: Api.OperationKind) => Series['value']} */
  const rest = kind => point =>
    Math.max(0, point.cores[`${kind}s`] - sum(named, owner => (owner?.kind === kind ? coresIn(point, owner) : 0)));
  /** @type {(...kinds: string[]) => Series['value']} */
  const part =
    (...kinds) =>
    point =>
      sum(kinds, kind => point.cores[kind]);
  /** @param {Point} point */
  const unexplained = ({cores: {process, ...parts}}) => Math.max(0, (process ?? 0) - sum(Object.values(parts), cores => cores));
  /** @type {[name: string, colour: string, value: Series['value']][]} */
  const parts = about().cpuEnabled
    ? [
        ['Other methods', 'methods', rest('method')],
        ['Other routes', 'routes', rest('route')],
        ['Jobs', 'jobs', part('jobs')],
        ['Tasks, less their work for RPCs', 'tasks', part('tasks')],
        ['Scopes', 'scopes', part('scopes')],
        ['Event loops', 'transport', part('transport')],
        ['GC, JIT and JVM', 'jvm', part('gc', 'jit', 'jvm')],
        ['Other threads', 'threads', part('app')],
        ['Unexplained', 'unexplained', unexplained],
      ]
    : [
        ['Tasks', 'tasks', part('tasks')],
        ['Not measured', 'unexplained', unexplained],
      ];
  /** @type {Series[]} */
  const leaders = named.flatMap((owner, i) =>
    owner ? {name: owner.id, label: () => ownerLink(owner), colour: `s${i}`, value: point => coresIn(point, owner) ?? 0} : [],
  );
  return [...leaders, ...parts.map(([name, colour, value]) => ({name, colour, value}))].map(series => ({
    ...series,
    stacked: true,
  }));
}

export function showTimeline() {
  cpu.show(cpuSeries());

  const names = figures().slots.map(pool => pool.name);
  const chosen = names.includes(viewed('pool')) ? viewed('pool') : names[0];
  render(
    byId('pool-choice'),
    el(
      'h2',
      {},
      'Slot pool',
      el(
        'span',
        {class: 'buttons'},
        names.map(name => button(name, () => changeView({pool: name}), {'aria-pressed': name === chosen, 'data-key': name})),
      ),
    ),
  );
  /** @type {(figure: (pool: Api.History.Point.Pool, seconds: number) => number | undefined) => Series['value']} */
  const of = figure => point => {
    const pool = point.pools.find(({name}) => name === chosen);
    return pool && figure(pool, point.seconds);
  };
  depth.show([
    {name: 'Depth p99: in use and waiting', colour: 'accent', value: of(pool => pool.depth)},
    {name: 'Limit', colour: 'bad', dashed: true, value: of(pool => pool.limit)},
  ]);
  wait.show([{name: 'Wait to start, p99', colour: 'accent', value: of(pool => pool.waitMicros)}]);
  refusals.show([
    {name: 'Refused', colour: 'bad', value: of((pool, seconds) => pool.rejected / seconds)},
    {name: 'Had to wait', colour: 's1', value: of((pool, seconds) => pool.waited / seconds)},
    {name: 'Arrived', colour: 'threads', value: of((pool, seconds) => pool.arrivals / seconds)},
  ]);
}
