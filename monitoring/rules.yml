# Recording rules for a fleet. They assume that Prometheus's job label names the service.
groups:
  - name: rpc-resources-records
    rules:
      # The cores in use, and those that the calls which got no slot would have taken. Calls over a caller's cap are not wanted.
      - record: job:rpc_resources_wanted_cores:rate1m
        expr: |
          sum by (job) (rate(rpc_resources_cpu_process_seconds_total[1m]))
            + (
              sum by (job) (rate(rpc_resources_slots_rejected_total{pool="grpc", reason!~"shutdown|no-free-slot"}[1m]))
                * sum by (job) (rate({__name__=~"rpc_resources_(method|route)_cpu_seconds_total"}[1m]))
                / clamp_min(
                  sum by (job) (rate({__name__=~"rpc_resources_(method|route)_calls_total"}[1m]))
                    - sum by (job) (rate({__name__=~"rpc_resources_(method|route)_rejected_total"}[1m])),
                  1)
              or 0 * sum by (job) (rpc_resources_cpu_available_cores)
            )
