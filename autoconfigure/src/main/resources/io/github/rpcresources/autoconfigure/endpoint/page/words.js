// The endpoint's codes in words, each with the setting under rpc-resources that bears on it.

const REFUSALS = {
  'queue-full': ['The queue was full', 'slots.queue-capacity'],
  'evicted': ['A more important call took its place in the full queue', 'slots.queue-capacity'],
  'max-wait': ['No slot came free in time', 'slots.max-wait'],
  'deadline': ['Too little of its deadline was left'],
  'overload': ['The pool was overloaded, and shed its priority or its caller', 'slots.limit'],
  'no-free-slot': ['No slot was free, and the caller would not wait'],
  'shutdown': ['The server was shutting down'],
  'cpu-limit': ['Its caller was over its CPU limit', 'callers.*.cpu-limit'],
  'calls-per-second': ['Its caller was over its calls per second', 'callers.*.calls-per-second'],
};

const THROTTLES = {
  'cpu-limit': 'Its own cpu-limit',
  'executor-cpu-limit': 'The cpu-limit of all groups together',
  'allocation-per-second': 'Its allocation-per-second',
  'rpcs': 'It gave way to RPCs',
  'heap-threshold': 'The heap was over heap-threshold',
  'memory-limit': 'Its memory-limit',
  'max-concurrency': 'Its max-concurrency',
};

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

const THREAD_KINDS = {gc: 'Garbage collector', jit: 'JIT compiler', jvm: 'JVM', app: 'App'};

export const refusalWords = reason => REFUSALS[reason]?.[0] ?? reason;
export const refusalKey = reason => REFUSALS[reason]?.[1];
export const throttleWords = reason => THROTTLES[reason] ?? reason;
export const timeWords = kind => TIME_KINDS[kind] ?? kind;
export const threadKindWords = kind => THREAD_KINDS[kind] ?? kind;

export const LEDGER_OFF = 'CPU is not measured, since rpc-resources.cpu.enabled is false.';

/** Returns the key that has the most, of an object of amounts. */
export const mainReason = amounts =>
  Object.entries(amounts).filter(([, amount]) => amount > 0).sort(([, a], [, b]) => b - a)[0]?.[0];
