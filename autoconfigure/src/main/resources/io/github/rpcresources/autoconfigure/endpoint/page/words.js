// The endpoint's codes in words. Those for refusals name no limit, since only the server knows which one refused.

/** @type {Record<Api.RefusalReason, string>} */
const REFUSALS = {
  'queue-full': 'The queue was full',
  evicted: 'A more important call took its place in the full queue',
  'max-wait': 'No slot came free in time',
  deadline: 'Too little of its deadline was left',
  overload: 'Slots stayed full, so its priority or its caller was shed',
  'no-free-slot': 'No slot was free, and the caller would not wait',
  shutdown: 'The server was shutting down',
  'cpu-limit': 'Its caller was over its CPU limit',
  'calls-per-second': 'Its caller was over its calls per second',
};

/** @type {Record<string, string>} */
const THROTTLES = {
  'cpu-limit': 'Its own cpu-limit',
  'executor-cpu-limit': 'The cpu-limit of all groups together',
  'allocation-per-second': 'Its allocation-per-second',
  rpcs: 'Giving way to RPCs',
  'heap-threshold': 'A heap over heap-threshold',
  'memory-limit': 'Its memory-limit',
  'max-concurrency': 'Its max-concurrency',
};

/** @type {Record<Api.TimeKind, string>} */
const TIME_KINDS = {
  executor: 'Waiting for a thread',
  slot: 'Waiting for a slot',
  cpu: 'Computing',
  core: 'Waiting for a core',
  gc: 'Paused by the collector',
  outgoing: 'In an outgoing call',
  reader: 'Waiting for its reader',
  cap: 'Waiting for its caller’s cap',
  lock: 'Waiting for a lock',
  pool: 'Waiting for a pool',
  io: 'In a socket or a file',
  sleep: 'Sleeping',
  other: 'Other, or not seen',
};

/** @type {Record<Api.ThreadKind, string>} */
const THREAD_KINDS = {gc: 'Garbage collector', jit: 'JIT compiler', jvm: 'JVM', app: 'App'};

/** @param {Api.RefusalReason} reason */
export const refusalWords = reason => REFUSALS[reason] ?? reason;

/** @param {string} reason */
export const throttleWords = reason => THROTTLES[reason] ?? reason;

/** @param {Api.TimeKind} kind */
export const timeWords = kind => TIME_KINDS[kind] ?? kind;

/** @param {Api.ThreadKind} kind */
export const threadKindWords = kind => THREAD_KINDS[kind] ?? kind;

export const LEDGER_OFF = 'CPU is not measured, since rpc-resources.cpu.enabled is false.';
