rule_files: [rules.yml]
tests:
  - name: one core serves 100 calls a second, while 50 get no slot and 200 are over a cap
    interval: 10s
    input_series:
      - series: rpc_resources_cpu_available_cores{job="shop", instance="a"}
        values: 2x12
      - series: rpc_resources_cpu_process_seconds_total{job="shop", instance="a"}
        values: 0+12.5x12
      - series: rpc_resources_method_cpu_seconds_total{job="shop", instance="a", rpc_method="Get"}
        values: 0+10x12
      - series: rpc_resources_method_calls_total{job="shop", instance="a", rpc_method="Get"}
        values: 0+3500x12
      - series: rpc_resources_method_rejected_total{job="shop", instance="a", rpc_method="Get"}
        values: 0+2500x12
      - series: rpc_resources_slots_rejected_total{job="shop", instance="a", pool="grpc", reason="overload"}
        values: 0+500x12
      - series: rpc_resources_cpu_available_cores{job="idle", instance="b"}
        values: 2x12
      - series: rpc_resources_cpu_process_seconds_total{job="idle", instance="b"}
        values: 0+2.5x12
    promql_expr_test:
      - expr: round(job:rpc_resources_wanted_cores:rate1m, 0.01)
        eval_time: 2m
        exp_samples:
          - {labels: '{job="shop"}', value: 1.75}
          - {labels: '{job="idle"}', value: 0.25}
