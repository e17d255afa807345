# Alert rules for a fleet. They assume that Prometheus's job label names the service.
groups:
  - name: rpc-resources
    rules:
      - alert: RpcPoolRefusing
        expr: |
          sum by (job, pool) (rate(rpc_resources_slots_rejected_total{reason!="no-free-slot"}[5m]))
            / sum by (job, pool) (rate(rpc_resources_slots_arrivals_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Pool {{ $labels.pool }} refuses {{ $value | humanizePercentage }} of arrivals"

      - alert: RpcPoolNearSaturation
        expr: |
          sum by (job, pool) (rate(rpc_resources_slots_waited_total[5m]))
            / sum by (job, pool) (rate(rpc_resources_slots_arrivals_total[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of arrivals wait for pool {{ $labels.pool }}"

      - alert: RpcCpuSaturated
        expr: rate(rpc_resources_cpu_process_seconds_total[5m]) / rpc_resources_cpu_available_cores > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of its CPU"

      - alert: RpcEventLoopSaturated
        expr: max by (job, instance) (rpc_resources_cpu_transport_utilization) > 0.85
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "An event loop of {{ $labels.instance }} uses {{ $value | humanizePercentage }} of a core"

      - alert: RpcTasksRejected
        expr: sum by (job, group) (increase(rpc_resources_executor_tasks_total{outcome="rejected"}[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Task group {{ $labels.group }} has rejected tasks"

      - alert: RpcTasksOverrunning
        expr: sum by (job, group) (increase(rpc_resources_executor_overruns_total[5m])) > 0
        for: 15m
        labels: {severity: info}
        annotations:
          summary: "Tasks of group {{ $labels.group }} run past its limit, for want of checkpoints"

      - alert: RpcWorkAbandoned
        expr: |
          sum by (job, rpc_service, rpc_method) (rate(rpc_resources_method_cpu_abandoned_seconds_total[5m]))
            / (sum by (job, rpc_service, rpc_method) (rate(rpc_resources_method_cpu_seconds_total[5m])) > 0.1) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.rpc_method }} uses {{ $value | humanizePercentage }} of its CPU for calls that have ended"

      - alert: RpcCallsStopped
        expr: |
          sum by (job, rpc_service, rpc_method) (rate(rpc_resources_method_stopped_total[5m]))
            / sum by (job, rpc_service, rpc_method) (rate(rpc_resources_method_calls_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of calls of {{ $labels.rpc_method }} go past their budget"

      - alert: RpcGarbageCollectorBusy
        expr: |
          rate(rpc_resources_cpu_threads_seconds_total{kind="gc"}[5m])
            / ignoring (kind) rpc_resources_cpu_available_cores > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The garbage collector of {{ $labels.instance }} uses {{ $value | humanizePercentage }} of its CPU"

      - alert: RpcBatchingMemoryFull
        expr: rpc_resources_batching_memory_bytes / rpc_resources_batching_memory_limit_bytes > 0.9
        for: 10m
        labels: {severity: info}
        annotations:
          summary: "Streams of {{ $labels.instance }} hold {{ $value | humanizePercentage }} of batching's memory"

      - alert: RpcUnsentBytesPilingUp
        expr: sum without (side) (rpc_resources_streams_unsent_bytes) / rpc_resources_streams_memory_limit_bytes > 0.6
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "Slow readers keep {{ $value | humanizePercentage }} of the streams' memory limit on {{ $labels.instance }}"

      - alert: RpcStreamsEndedForMemory
        expr: sum by (job) (increase(rpc_resources_streams_ended_total{reason="memory_limit"}[5m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The memory limit has ended streams of {{ $labels.job }}"
