// Polls the endpoint that served this page, and shows each answer. The browser keeps the history, not the server.

const POLL_MILLIS = 2000;
const HISTORY = 150;
const MINUTE_MILLIS = 60000;
const NAMED_METHODS = 5;

const readings = [];
let figures;
let paused = false;

const alarming = value => el('span', {class: value > 0 ? 'bad' : undefined}, format.count(value));
const withMeter = (show, full) => (value, row) => [show(value), meter((value ?? 0) / full(row))];
const against = (show, limit) => (value, row) =>
  (limit(row) === undefined ? show(value) : [`${show(value)} of ${show(limit(row))}`, meter((value ?? 0) / limit(row))]);
const busiest = (rows, key) => rows.reduce((best, row) => (row[key] > (best?.[key] ?? 0) ? row : best), undefined);

const tables = {
  methods: new Table('methods', 'Cores', [
    ['Method', m => m.name, format.text],
    ['Priority', m => PRIORITIES.indexOf(m.priority), format.priority],
    ['Cores', m => m.cores, withMeter(format.cores, () => figures.cpu.cores)],
    ['CPU', m => m.cpuSeconds, (value, m) => (m.estimatedCpuSeconds > 0 ? 'about ' : '') + format.seconds(value)],
    ['CPU/call p50', m => m.cpuMicrosPerCall.p50, format.micros],
    ['p99', m => m.cpuMicrosPerCall.p99, format.micros],
    ['Allocated', m => m.allocatedBytes, format.bytes],
    ['Calls', m => m.calls, format.count],
    ['Open', m => m.inFlight, format.count],
    ['Wait p99', m => m.waitMicros.p99, format.micros],
    ['Refused', m => m.rejected, alarming],
    ['Unmeasured', m => m.unmeasuredCalls, format.count],
  ]),
  routes: new Table('routes', 'Cores', [
    ['Route', r => r.name, format.text],
    ['Cores', r => r.cores, withMeter(format.cores, () => figures.cpu.cores)],
    ['CPU', r => r.cpuSeconds, format.seconds],
    ['CPU/call p50', r => r.cpuMicrosPerCall.p50, format.micros],
    ['p99', r => r.cpuMicrosPerCall.p99, format.micros],
    ['Allocated', r => r.allocatedBytes, format.bytes],
    ['Calls', r => r.calls, format.count],
    ['Refused', r => r.rejected, alarming],
  ]),
  threads: new Table('threads', 'Cores', [
    ['Pool', t => t.name, format.text],
    ['Kind', t => t.kind, format.text],
    ['Cores', t => t.cores, format.cores],
    ['CPU', t => t.cpuSeconds, format.seconds],
  ]),
  groups: new Table('groups', 'Cores', [
    ['Group', g => g.name, format.text],
    ['Priority', g => PRIORITIES.indexOf(g.priority), format.priority],
    ['Cores', g => g.cores, against(format.cores, g => g.cpuLimit)],
    ['Reserved', g => g.reservedBytes, against(format.bytes, g => g.memoryLimit)],
    ['Running', g => g.running, format.count],
    ['Queued', g => g.queued, format.count],
    ['Done', g => g.completed, format.count],
    ['Failed', g => g.failed, alarming],
    ['Refused', g => g.rejected, alarming],
    ['Overruns', g => g.overruns, alarming],
    ['Held back', g => g.throttledSeconds, format.seconds],
    ['Now by', g => g.throttledBy ?? '', format.text],
  ]),
  batching: new Table('batching', 'Batched', [
    ['Method', b => b.name, format.text],
    ['Side', b => b.side, format.text],
    ['Batched', b => b.messages, format.count],
    ['Per batch', b => b.messagesPerBatch.mean, format.count],
    ['Sent', b => b.bytes, format.bytes],
    ['Read ahead', b => b.readAheadMessages, format.count],
    ['Unbatched', b => b.unbatchedMessages, format.count],
    ['Because', b => b.reason ?? '', format.text],
  ]),
  loops: new Table('loops', 'Busy', [
    ['Thread', t => t.name, format.text],
    ['Busy', t => t.utilization, withMeter(format.percent, () => 1)],
  ]),
  running: new Table('running', 'CPU', [
    ['Method', c => c.method, format.text],
    ['Caller', c => c.caller ?? '', format.text],
    ['CPU', c => c.cpuSeconds, format.seconds],
    ['Age', c => c.ageSeconds, format.seconds],
  ]),
  callers: new Table('callers', 'CPU', [
    ['Caller', c => c.name, format.text],
    ['Weight', c => c.weight, String],
    ['Cores', c => c.cores, format.cores],
    ['CPU', c => c.cpuSeconds, format.seconds],
    ['Calls', c => c.calls, format.count],
    ['Wait p99', c => c.waitMicros.p99, format.micros],
    ['Refused', c => c.rejected, alarming],
  ]),
  scopes: new Table('scopes', 'CPU', [
    ['Scope', s => s.name, format.text],
    ['CPU', s => s.cpuSeconds, format.seconds],
    ['Allocated', s => s.allocatedBytes, format.bytes],
  ]),
};

function remember() {
  const last = readings.at(-1);
  const restarted = figures.cpu.methodSeconds < last?.cpu.methodSeconds || figures.slots[0].arrivals < last?.pools[0].arrivals;
  const wasAway = performance.now() - last?.at > MINUTE_MILLIS / 2;
  if (restarted || wasAway) readings.length = 0;
  readings.push({
    at: performance.now(),
    cpu: figures.cpu,
    pools: figures.slots,
    methods: new Map(figures.methods.map(method => [method.name, method.cpuSeconds ?? 0])),
  });
  readings.splice(0, readings.length - HISTORY);
}

/** Returns how fast a total grew per second in each interval between readings. */
function rates(total) {
  return readings.slice(1).map((reading, i) =>
    Math.max(0, total(reading) - total(readings[i])) / (reading.at - readings[i].at) * 1000);
}

function cpuSeries() {
  const secondsOf = name => reading => reading.methods.get(name) ?? 0;
  const threadSeconds = (reading, wanted) => reading.cpu.threads.filter(wanted).reduce((sum, pool) => sum + pool.cpuSeconds, 0);
  const used = name => secondsOf(name)(readings.at(-1)) - secondsOf(name)(readings[0]);
  const named = [...readings.at(-1).methods.keys()].filter(name => used(name) > 0)
    .sort((a, b) => used(b) - used(a)).slice(0, NAMED_METHODS);
  return [
    ...named.map((name, i) => [name, `s${i}`, secondsOf(name)]),
    ['Other methods', 'other', r => named.reduce((rest, name) => rest - secondsOf(name)(r), r.cpu.methodSeconds)],
    ['Task groups', 'tasks', r => r.cpu.taskSeconds],
    ['Scopes', 'scopes', r => r.cpu.scopeSeconds],
    ['Event loops', 'transport', r => r.cpu.transportSeconds],
    ['HTTP routes', 'routes', r => r.cpu.routeSeconds],
    ['GC, JIT and JVM', 'jvm', r => threadSeconds(r, thread => thread.kind !== 'app')],
    ['Other threads', 'threads', r => threadSeconds(r, thread => thread.kind === 'app')],
    ['Unexplained', 'unexplained', r => r.cpu.unexplainedSeconds ?? 0],
  ].map(([name, color, total]) => ({name, color: `var(--${color})`, values: rates(total)}));
}

function showCpu() {
  const host = byId('cpu-chart');
  const series = readings.length < 2 ? [] : cpuSeries();
  host.replaceChildren(series.length === 0
    ? note('Waiting for a second reading.')
    : cpuChart(host.clientWidth, readings.map(reading => reading.at), series, figures.cpu.availableCores));
  byId('cpu-legend').replaceChildren(...series.map(part => el('li', {title: part.name},
    el('i', {style: {background: part.color}}), el('span', {}, part.name), format.cores(part.values.at(-1)))));
}

function showAdvice() {
  byId('advice').replaceChildren(...(figures.advice.length === 0
    ? [el('p', {class: 'good'}, 'No advice: nothing in the last minute needs attention.')]
    : figures.advice.map(({subject, finding, suggestion}) => el('div', {class: 'card finding'},
      el('p', {}, el('strong', {}, subject + ': '), finding), el('p', {}, suggestion)))));
}

function showTiles() {
  const tile = (title, value, detail, level) => el('div', {class: 'card'},
    note(title), el('strong', {class: level, title: value}, value), note(detail));
  const level = share => (share >= 0.85 ? 'bad' : share >= 0.7 ? 'warn' : undefined);
  const {cpu, slots: [pool]} = figures;
  const cores = cpu.processSeconds === undefined ? undefined : rates(r => r.cpu.processSeconds).at(-1) ?? cpu.cores;
  const method = busiest(figures.methods, 'cores');
  const loop = busiest(cpu.transportThreads, 'utilization');
  const refusals = rates(reading => reading.pools[0].rejected).at(-1);
  byId('tiles').replaceChildren(
    tile('CPU now', format.percent(cores && Math.min(1, cores / cpu.availableCores)),
      `${format.cores(cores)} of ${threeDigits(cpu.availableCores)} cores`, level(cores / cpu.availableCores)),
    tile('Costliest method', method?.name.split('/').at(-1) ?? 'None yet',
      method ? `${format.cores(method.cores)} cores over the last minute` : 'No CPU billed in the last minute'),
    tile('Slots in use', pool.limit === undefined ? `${pool.inUse}` : `${pool.inUse} of ${pool.limit}`,
      pool.limit === undefined && pool.waiting === 0 ? 'No limit' : `${pool.waiting} waiting`, level(pool.inUse / pool.limit)),
    tile('Refusals a second', format.count(refusals), `${format.count(pool.rejected)} since startup`, refusals > 0 ? 'bad' : undefined),
    tile('Busiest event loop', format.percent(loop?.utilization), 'of one core', level(loop?.utilization)));
}

/** Returns a pool's arrivals of the last minute that this page saw. Totals would hide an incident after a long uptime. */
function recentArrivals(pool) {
  const reading = readings.find(({at}) => readings.at(-1).at - at <= MINUTE_MILLIS);
  const before = reading.pools.find(({name}) => name === pool.name);
  if (!(before?.arrivals < pool.arrivals)) return {...pool, period: 'since startup'};
  return {
    ...pool,
    period: `in the last ${Math.ceil((readings.at(-1).at - reading.at) / 1000)} s`,
    arrivals: pool.arrivals - before.arrivals,
    waited: pool.waited - before.waited,
    depthBuckets: pool.depthBuckets.map(({le, count}, i) => ({le, count: count - before.depthBuckets[i].count})),
  };
}

function showPools() {
  const pools = figures.slots.map(recentArrivals);
  const charts = pools.map(() => el('div', {}));
  byId('pools').replaceChildren(...pools.map((pool, i) => {
    const reasons = Object.entries(pool.rejectedByReason).filter(([, count]) => count > 0);
    const facts = [
      ['In use', `${pool.inUse}`],
      ['Waiting', `${pool.waiting}`],
      ['Depth p99', format.count(pool.depth.p99)],
      ['Had to wait', format.percent(pool.arrivals > 0 ? Math.min(1, pool.waited / pool.arrivals) : undefined)],
      ['Wait p99', format.micros(pool.waitMicros.p99)],
      ['Refused', alarming(pool.rejected)],
      ...reasons.map(([reason, count]) => [reason, format.count(count)]),
      ...(pool.wouldWait === undefined ? [] : [['Would wait', format.count(pool.wouldWait)], ['Would be refused', format.count(pool.wouldReject)]]),
    ];
    return el('div', {class: 'card'},
      el('h2', {}, `Pool ${pool.name}`, el('small', {}, `${pool.mode}; depth found by arrivals ${pool.period}`)),
      el('dl', {class: 'facts'}, facts.map(([name, value]) => el('div', {}, el('dt', {}, name), el('dd', {}, value)))),
      charts[i]);
  }));
  pools.forEach((pool, i) =>
    charts[i].append(pool.arrivals === 0 ? note('No arrivals yet.') : depthChart(charts[i].clientWidth, pool)));
}

function showMethods() {
  const wanted = byId('filter').value.trim().toLowerCase();
  tables.methods.show(figures.methods.filter(method => method.name.toLowerCase().includes(wanted)),
    wanted ? 'No method has that in its name.' : 'No calls yet.');
}

function show() {
  const {cpu, executor, batching} = figures;
  showAdvice();
  showTiles();
  showCpu();
  showMethods();
  showPools();
  tables.routes.show(figures.routes, 'No requests have been billed.');
  tables.threads.show(cpu.threads, 'None. The ledger is off.');
  tables.groups.show(executor.groups, 'None. Define them under rpc-resources.executor.groups.');
  byId('batching-state').textContent = batching.reason ? `${batching.state}: ${batching.reason}` : batching.state;
  tables.batching.show(batching.methods, batching.state === 'off' ? 'Switch it on with rpc-resources.batching.enabled.' : 'No streams yet.');
  tables.loops.show(cpu.transportThreads, 'None has carried a call yet.');
  tables.running.show(cpu.runningCalls, 'No open call has used over 10 ms of CPU.');
  tables.callers.show(cpu.callers, 'None. They are named by a CallerResolver, or by rpc-resources.cpu.caller-header.');
  tables.scopes.show(cpu.scopes, 'None. Open one with resources.cpu().open(name).');
}

async function refresh() {
  try {
    // Not location.href, which may hold credentials, and fetch refuses those.
    const response = await fetch(location.origin + location.pathname,
      {headers: {Accept: 'application/json'}, cache: 'no-store', signal: AbortSignal.timeout(10000)});
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    figures = await response.json();
    remember();
    show();
    byId('status').textContent = `${location.host}, at ${new Date().toLocaleTimeString()}`;
    document.body.classList.remove('stale');
  } catch (error) {
    byId('status').textContent = `Not up to date (${error.message}). Trying again.`;
    document.body.classList.add('stale');
  }
}

async function poll() {
  if (!paused && !document.hidden) await refresh();
  setTimeout(poll, readings.length === 1 ? POLL_MILLIS / 4 : POLL_MILLIS);
}

byId('filter').addEventListener('input', () => figures && showMethods());
byId('pause').addEventListener('click', ({target}) => {
  paused = !paused;
  target.setAttribute('aria-pressed', paused);
  target.textContent = paused ? 'Resume' : 'Pause';
});
addEventListener('resize', () => figures && show());
poll();
