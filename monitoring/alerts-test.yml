# For promtool. In each case the trouble starts after five minutes: the alert is quiet before, and fires later.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - series: rpc_resources_slots_arrivals_total{job="shop", instance="a", pool="grpc"}
        values: 0+100x30
      - series: rpc_resources_slots_arrivals_total{job="shop", instance="b", pool="grpc"}
        values: 0+100x30
      - series: rpc_resources_slots_rejected_total{job="shop", instance="a", pool="grpc", reason="overload"}
        values: 0x5 10+10x24
    alert_rule_test:
      - {alertname: RpcPoolRefusing, eval_time: 5m}
      - alertname: RpcPoolRefusing
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, pool: grpc, severity: critical}
            exp_annotations: {summary: "Pool grpc refuses 5% of arrivals"}
  - interval: 1m
    input_series:
      - series: rpc_resources_slots_arrivals_total{job="shop", pool="db"}
        values: 0+100x30
      - series: rpc_resources_slots_waited_total{job="shop", pool="db"}
        values: 0x5 25+25x24
    alert_rule_test:
      - {alertname: RpcPoolNearSaturation, eval_time: 5m}
      - alertname: RpcPoolNearSaturation
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, pool: db, severity: warning}
            exp_annotations: {summary: "25% of arrivals wait for pool db"}
  - interval: 1m
    input_series:
      - series: rpc_resources_cpu_available_cores{job="shop", instance="a"}
        values: 2x30
      - series: rpc_resources_cpu_process_seconds_total{job="shop", instance="a"}
        values: 0x5 114+114x24
    alert_rule_test:
      - {alertname: RpcCpuSaturated, eval_time: 5m}
      - alertname: RpcCpuSaturated
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, instance: a, severity: warning}
            exp_annotations: {summary: "a uses 95% of its CPU"}
  - interval: 1m
    input_series:
      - series: rpc_resources_cpu_transport_utilization{job="shop", instance="a", thread="1"}
        values: 0.1x5 0.9x24
    alert_rule_test:
      - {alertname: RpcEventLoopSaturated, eval_time: 5m}
      - alertname: RpcEventLoopSaturated
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, instance: a, severity: warning}
            exp_annotations: {summary: "An event loop of a uses 90% of a core"}
  - interval: 1m
    input_series:
      - series: rpc_resources_executor_tasks_total{job="shop", group="sitemap", outcome="rejected"}
        values: 0x5 1+1x24
    alert_rule_test:
      - {alertname: RpcTasksRejected, eval_time: 5m}
      - alertname: RpcTasksRejected
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, group: sitemap, severity: warning}
            exp_annotations: {summary: "Task group sitemap has rejected tasks"}
  - name: one burst of rejected tasks
    interval: 1m
    input_series:
      - series: rpc_resources_executor_tasks_total{job="shop", group="sitemap", outcome="rejected"}
        values: 0x5 40x24
    alert_rule_test:
      - alertname: RpcTasksRejected
        eval_time: 7m
        exp_alerts:
          - exp_labels: {job: shop, group: sitemap, severity: warning}
            exp_annotations: {summary: "Task group sitemap has rejected tasks"}
      - {alertname: RpcTasksRejected, eval_time: 12m}
  - interval: 1m
    input_series:
      - series: rpc_resources_executor_overruns_total{job="shop", group="sitemap"}
        values: 0x5 1+1x24
    alert_rule_test:
      - {alertname: RpcTasksOverrunning, eval_time: 5m}
      - alertname: RpcTasksOverrunning
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, group: sitemap, severity: info}
            exp_annotations: {summary: "Tasks of group sitemap run past its limit, for want of checkpoints"}
  - interval: 1m
    input_series:
      - series: rpc_resources_method_cpu_seconds_total{job="shop", rpc_service="Catalog", rpc_method="Search"}
        values: 0+60x30
      - series: rpc_resources_method_cpu_abandoned_seconds_total{job="shop", rpc_service="Catalog", rpc_method="Search"}
        values: 0x5 30+30x24
    alert_rule_test:
      - {alertname: RpcWorkAbandoned, eval_time: 5m}
      - alertname: RpcWorkAbandoned
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, rpc_service: Catalog, rpc_method: Search, severity: warning}
            exp_annotations: {summary: "Search uses 50% of its CPU for calls that have ended"}
  - interval: 1m
    input_series:
      - series: rpc_resources_method_calls_total{job="shop", rpc_service="Catalog", rpc_method="Search"}
        values: 0+100x30
      - series: rpc_resources_method_stopped_total{job="shop", rpc_service="Catalog", rpc_method="Search"}
        values: 0x5 5+5x24
    alert_rule_test:
      - {alertname: RpcCallsStopped, eval_time: 5m}
      - alertname: RpcCallsStopped
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, rpc_service: Catalog, rpc_method: Search, severity: warning}
            exp_annotations: {summary: "5% of calls of Search go past their budget"}
  - interval: 1m
    input_series:
      - series: rpc_resources_cpu_available_cores{job="shop", instance="a"}
        values: 2x30
      - series: rpc_resources_cpu_threads_seconds_total{job="shop", instance="a", kind="gc"}
        values: 0x5 60+60x24
    alert_rule_test:
      - {alertname: RpcGarbageCollectorBusy, eval_time: 5m}
      - alertname: RpcGarbageCollectorBusy
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, instance: a, severity: warning}
            exp_annotations: {summary: "The garbage collector of a uses 50% of its CPU"}
  - interval: 1m
    input_series:
      - series: rpc_resources_batching_memory_limit_bytes{job="shop", instance="a"}
        values: 100x30
      - series: rpc_resources_batching_memory_bytes{job="shop", instance="a"}
        values: 0x5 95x24
    alert_rule_test:
      - {alertname: RpcBatchingMemoryFull, eval_time: 5m}
      - alertname: RpcBatchingMemoryFull
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, instance: a, severity: info}
            exp_annotations: {summary: "Streams of a hold 95% of batching's memory"}
  - interval: 1m
    input_series:
      - series: rpc_resources_streams_memory_limit_bytes{job="shop", instance="a"}
        values: 100x30
      - series: rpc_resources_streams_unsent_bytes{job="shop", instance="a", side="server"}
        values: 0x5 50x24
      - series: rpc_resources_streams_unsent_bytes{job="shop", instance="a", side="client"}
        values: 0x5 30x24
      - series: rpc_resources_streams_ended_total{job="shop", instance="a", reason="memory_limit"}
        values: 0x5 1+1x24
    alert_rule_test:
      - {alertname: RpcUnsentBytesPilingUp, eval_time: 5m}
      - {alertname: RpcStreamsEndedForMemory, eval_time: 5m}
      - alertname: RpcUnsentBytesPilingUp
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, instance: a, severity: warning}
            exp_annotations: {summary: "Slow readers keep 80% of the streams' memory limit on a"}
      - alertname: RpcStreamsEndedForMemory
        eval_time: 28m
        exp_alerts:
          - exp_labels: {job: shop, severity: warning}
            exp_annotations: {summary: "The memory limit has ended streams of shop"}
