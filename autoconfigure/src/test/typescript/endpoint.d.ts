// The endpoint's JSON. PageTypesTest writes this file from the records, so do not edit it.

declare namespace Api {
  interface About {
    startedAt: string;
    now: string;
    cpuEnabled: boolean;
    appPackages: string[];
    admin: Api.About.Admin;
  }
}

declare namespace Api.About {
  interface Admin {
    access: Api.About.Level;
    url?: string;
    toRead?: string;
    toWrite?: string;
  }
}

declare namespace Api.About {
  type Level =
    | 'none'
    | 'read-only'
    | 'unrestricted';
}

declare namespace Api {
  interface Advice {
    subject: string;
    finding: string;
    suggestion: string;
    settings: Record<string, string>;
    level: Api.Advice.Level;
    alsoAbout: string[];
  }
}

declare namespace Api.Advice {
  type Level =
    | 'urgent'
    | 'warning'
    | 'notice';
}

declare namespace Api {
  interface AppliedSetting {
    name: string;
    value: string;
    key?: string;
    source: string;
  }
}

declare namespace Api {
  interface BatchingSnapshot {
    state: string;
    reason?: string;
    methods: Api.BatchingSnapshot.Method[];
    memoryBytes?: number;
    memoryLimit?: number;
    calls: Api.BatchingSnapshot.Calls;
  }
}

declare namespace Api.BatchingSnapshot {
  interface Calls {
    state: string;
    reason?: string;
    count: number;
    wakeUps: number;
    perWakeUp?: number;
  }
}

declare namespace Api.BatchingSnapshot {
  interface Method {
    name: string;
    side: string;
    messages: number;
    batches: number;
    bytes: number;
    messagesPerBatch: Api.Distribution;
    flushes: Record<string, number>;
    unbatchedMessages: number;
    readAheadMessages: number;
    reason?: string;
  }
}

declare namespace Api {
  interface Bucket {
    le: number;
    count: number;
  }
}

declare namespace Api {
  type CancelEffect =
    | 'stops-work'
    | 'work-goes-on';
}

declare namespace Api {
  interface CpuSnapshot {
    availableCores: number;
    processSeconds?: number;
    cores?: number;
    methodSeconds: number;
    taskSeconds: number;
    scopeSeconds: number;
    transportSeconds: number;
    unattributedSeconds?: number;
    transportThreads: Api.CpuSnapshot.TransportThread[];
    scopes: Api.CpuSnapshot.Scope[];
    callers: Api.CpuSnapshot.Caller[];
    runningCalls: Api.CpuSnapshot.RunningCall[];
    routeSeconds: number;
    threads: Api.CpuSnapshot.ThreadPool[];
    unexplainedSeconds?: number;
    jobSeconds: number;
    throttledShare?: number;
    pressure?: number;
  }
}

declare namespace Api.CpuSnapshot {
  interface Caller {
    name: string;
    calls: number;
    cpuSeconds: number;
    cores: number;
    rejected: number;
    waitMicros: Api.Distribution;
    weight: number;
    callsPerSecond: number;
    rejectedLastMinute: number;
    cpuLimit?: string;
    callsPerSecondLimit?: number;
    demandShare?: number;
    heavy: boolean;
    entry?: string;
  }
}

declare namespace Api.CpuSnapshot {
  interface RunningCall {
    method: string;
    caller?: string;
    cpuSeconds: number;
    ageSeconds: number;
    id?: string;
    thread?: string;
    abandoned: boolean;
    state: Api.TimeKind;
    waitingFor?: string;
    traceId?: string;
    unsentBytes: number;
    stalled: boolean;
    cancel?: Api.CancelEffect;
  }
}

declare namespace Api.CpuSnapshot {
  interface Scope {
    name: string;
    cpuSeconds?: number;
    allocatedBytes?: number;
  }
}

declare namespace Api.CpuSnapshot {
  interface ThreadPool {
    name: string;
    kind: Api.ThreadKind;
    cpuSeconds: number;
    cores: number;
  }
}

declare namespace Api.CpuSnapshot {
  interface TransportThread {
    name: string;
    utilization: number;
  }
}

declare namespace Api {
  interface Distribution {
    count: number;
    mean?: number;
    p50?: number;
    p90?: number;
    p99?: number;
    max?: number;
  }
}

declare namespace Api {
  interface ExecutorSnapshot {
    threads: number;
    liveThreads: number;
    cpuLimit?: number;
    giveWayCores?: number;
    groups: Api.ExecutorSnapshot.Group[];
  }
}

declare namespace Api.ExecutorSnapshot {
  interface Group {
    name: string;
    priority: Api.Priority;
    queued: number;
    running: number;
    paused: number;
    completed: number;
    failed: number;
    cancelled: number;
    rejected: number;
    overruns: number;
    unmeasuredTasks: number;
    cpuLimit?: number;
    cpuSeconds?: number;
    cores?: number;
    throttledSeconds: number;
    throttledSecondsByReason: Record<string, number>;
    throttledBy?: string;
    memoryLimit?: number;
    reservedBytes: number;
    allocatedBytes?: number;
    depth: Api.Distribution;
    waitMicros: Api.Distribution;
    throttledSecondsLastMinute: Record<string, number>;
  }
}

declare namespace Api.History {
  interface Point {
    time: string;
    seconds: number;
    cores: Record<string, number>;
    methods: Record<string, number>;
    routes: Record<string, number>;
    pools: Api.History.Point.Pool[];
    jobs: Record<string, number>;
    calls: Api.History.Point.Calls[];
  }
}

declare namespace Api.History.Point {
  interface Calls {
    kind: Api.OperationKind;
    name: string;
    closed: number;
    failed: number;
    meanMicros?: number;
    p99Micros?: number;
    time: Partial<Record<Api.TimeKind, number>>;
  }
}

declare namespace Api.History.Point {
  interface Pool {
    name: string;
    limit?: number;
    depth: number;
    arrivals: number;
    waited: number;
    waitMicros?: number;
    rejected: number;
  }
}

declare namespace Api {
  interface JobSnapshot {
    name: string;
    runs: number;
    running: number;
    failed: number;
    failedShare?: number;
    runsPerSecond: number;
    cpuSeconds?: number;
    cores?: number;
    allocatedBytes?: number;
    estimatedCpuSeconds?: number;
    estimatedCpuErrorSeconds?: number;
    unmeasuredAllocationRuns: number;
    cpuMicrosPerRun: Api.Distribution;
    durationMicros: Api.Distribution;
    time: Partial<Record<Api.TimeKind, number>>;
    waitedFor: Api.WaitedFor[];
    allocatedBytesPerRun?: number;
  }
}

declare namespace Api {
  interface MethodSnapshot {
    name: string;
    type?: string;
    priority: Api.Priority;
    calls: number;
    inFlight: number;
    rejected: number;
    messages: number;
    unmeasuredCalls: number;
    cpuSeconds?: number;
    cores?: number;
    allocatedBytes?: number;
    estimatedCpuSeconds?: number;
    estimatedTransportSeconds?: number;
    cpuMicrosPerCall: Api.Distribution;
    waitMicros: Api.Distribution;
    abandonedCpuSeconds?: number;
    stopped: number;
    wouldStop: number;
    rejectedByReason: Partial<Record<Api.RefusalReason, number>>;
    batched?: boolean;
    durationMicros: Api.Distribution;
    failed: number;
    failedByStatus: Record<string, number>;
    failedShare?: number;
    callsPerSecond: number;
    time: Partial<Record<Api.TimeKind, number>>;
    waitedFor: Api.WaitedFor[];
    lateCpuMicrosPerCall?: number;
    estimatedCpuErrorSeconds?: number;
    unmeasuredAllocationCalls: number;
    unsentBytes?: number;
    stalledStreams: number;
    refusals: Api.RefusalCount[];
    allocatedBytesPerCall?: number;
    housekeeping: boolean;
  }
}

declare namespace Api {
  type OperationKind =
    | 'method'
    | 'route'
    | 'job';
}

declare namespace Api {
  type Priority =
    | 'critical'
    | 'high'
    | 'normal'
    | 'low'
    | 'background';
}

declare namespace Api {
  interface Profile {
    seconds: number;
    stacks: Api.Profile.Stack[];
    mode: Api.Profile.Mode;
    tooFewSamples: boolean;
  }
}

declare namespace Api.Profile {
  interface Holder {
    owner: string;
    thread: string;
    frames: string[];
    inferred: boolean;
  }
}

declare namespace Api.Profile {
  type Mode =
    | 'cpu'
    | 'wall';
}

declare namespace Api.Profile {
  interface Stack {
    owner: string;
    frames: string[];
    samples: number;
    kind?: Api.TimeKind;
    holder?: Api.Profile.Holder;
  }
}

declare namespace Api {
  interface RefusalCount {
    reason: Api.RefusalReason;
    key?: string;
    count: number;
  }
}

declare namespace Api {
  type RefusalReason =
    | 'queue-full'
    | 'evicted'
    | 'max-wait'
    | 'deadline'
    | 'overload'
    | 'no-free-slot'
    | 'shutdown'
    | 'cpu-limit'
    | 'calls-per-second';
}

declare namespace Api {
  interface ResourcesSnapshot {
    cpu: Api.CpuSnapshot;
    methods: Api.MethodSnapshot[];
    slots: Api.SlotPoolSnapshot[];
    executor: Api.ExecutorSnapshot;
    batching: Api.BatchingSnapshot;
    advice: Api.Advice[];
    routes: Api.RouteSnapshot[];
    jobs: Api.JobSnapshot[];
    verdict: Api.Verdict;
    streams: Api.StreamsSnapshot;
  }
}

declare namespace Api {
  interface RouteSnapshot {
    name: string;
    priority: Api.Priority;
    calls: number;
    inFlight: number;
    rejected: number;
    cpuSeconds?: number;
    cores?: number;
    allocatedBytes?: number;
    cpuMicrosPerCall: Api.Distribution;
    waitMicros: Api.Distribution;
    rejectedByReason: Partial<Record<Api.RefusalReason, number>>;
    estimatedCpuSeconds?: number;
    durationMicros: Api.Distribution;
    failed: number;
    failedByStatus: Record<string, number>;
    failedShare?: number;
    callsPerSecond: number;
    time: Partial<Record<Api.TimeKind, number>>;
    waitedFor: Api.WaitedFor[];
    lateCpuMicrosPerCall?: number;
    estimatedCpuErrorSeconds?: number;
    unmeasuredAllocationCalls: number;
    refusals: Api.RefusalCount[];
    allocatedBytesPerCall?: number;
    housekeeping: boolean;
  }
}

declare namespace Api {
  interface SettingOverride {
    key: string;
    value: string;
    configured?: string;
    expiresAt: string;
    by?: string;
  }
}

declare namespace Api {
  interface SlotPoolSnapshot {
    name: string;
    mode: string;
    limit?: number;
    inUse: number;
    waiting: number;
    waitingForThread: number;
    arrivals: number;
    waited: number;
    rejected: number;
    rejectedByReason: Partial<Record<Api.RefusalReason, number>>;
    wouldWait?: number;
    wouldReject?: number;
    depth: Api.Distribution;
    depthBuckets: Api.Bucket[];
    waitMicros: Api.Distribution;
    limitReason?: string;
    refusals: Api.RefusalCount[];
    depthBucketsLastMinute: Api.Bucket[];
  }
}

declare namespace Api {
  interface StreamsSnapshot {
    backpressure: boolean;
    unsentBytes: number;
    memoryLimit: number;
    held: number;
    ended: number;
    stalled: number;
    unmeasured: number;
    methods: Api.StreamsSnapshot.Method[];
  }
}

declare namespace Api.StreamsSnapshot {
  interface Method {
    name: string;
    side: string;
    unsentBytes: number;
    stalledStreams: number;
    stalledBytes: number;
    endedByMemoryLimit: number;
    endedByStallTimeout: number;
    notHeldBecause?: string;
  }
}

declare namespace Api {
  type ThreadKind =
    | 'gc'
    | 'jit'
    | 'jvm'
    | 'app';
}

declare namespace Api {
  type TimeKind =
    | 'executor'
    | 'slot'
    | 'cpu'
    | 'core'
    | 'gc'
    | 'outgoing'
    | 'reader'
    | 'cap'
    | 'lock'
    | 'pool'
    | 'io'
    | 'sleep'
    | 'other';
}

declare namespace Api {
  interface Verdict {
    level: Api.Verdict.Level;
    text: string;
  }
}

declare namespace Api.Verdict {
  type Level =
    | 'good'
    | 'unclear'
    | 'attention';
}

declare namespace Api {
  interface WaitedFor {
    kind: Api.TimeKind;
    name: string;
    holder?: string;
    share: number;
  }
}
