# Alert rules for Loopwright; docs/telemetry.md describes the metrics.
# Every API server reports the same figures of the store and of Temporal, so those take max().
# What a process counts for itself takes sum(). The namespace label, where there is one, keeps installations apart.
groups:
  - name: loopwright-processes
    rules:
      - alert: LoopwrightProcessDown
        expr: up{job=~".*loopwright.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          description: Check that it runs, that the scraper's token is valid, and that api.allowed_hosts has the name that is scraped.
      - alert: LoopwrightCoreDependencyDown
        expr: min by (namespace, dependency) (loopwright_dependency_up{dependency=~"store|temporal"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "A process cannot reach {{ $labels.dependency }}"
          description: Accepted operations go on once it answers. The process's log has the cause.
      - alert: LoopwrightDependencyDown
        expr: min by (namespace, dependency) (loopwright_dependency_up{dependency!~"store|temporal"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A process cannot reach {{ $labels.dependency }}"
          description: Installs that need it fail and are undone. The process's log has the cause.
      - alert: LoopwrightMetricsMissing
        expr: max by (namespace, source) (loopwright_metrics_source_up) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "No server can read the figures of {{ $labels.source }}"
          description: Alerts and scaling that rest on them are blind. The servers' logs have the cause.
      - alert: LoopwrightRequestsFailing
        expr: >-
          sum by (namespace) (rate(loopwright_http_requests_total{code=~"5..", route!~"/livez|/readyz|/metrics|/healthcheck|/servicehealth"}[5m]))
          / sum by (namespace) (rate(loopwright_http_requests_total{route!~"/livez|/readyz|/metrics|/healthcheck|/servicehealth"}[5m])) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests fail on the server's side"
          description: Look for "request failed" in the servers' logs.

  - name: loopwright-pools
    rules:
      # A full worker does not poll, so a pool that is running steps has one.
      - alert: LoopwrightPoolHasNoWorker
        expr: >-
          max by (namespace, pool) (loopwright_pool_backlog) > 0
          and max by (namespace, pool) (loopwright_pool_pollers) == 0
          unless sum by (namespace, pool) (loopwright_steps_running) > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "Work waits for pool {{ $labels.pool }}, which has no worker"
          description: "Start one: loopwright worker --pools {{ $labels.pool }}"
      - alert: LoopwrightPoolIsBehind
        expr: max by (namespace, pool) (loopwright_pool_backlog_age_seconds) > 120
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Work has waited {{ $value | humanizeDuration }} for pool {{ $labels.pool }}"
          description: Add workers, or raise the pool's limits if the system behind it can take more.

  - name: loopwright-operations
    rules:
      - alert: LoopwrightOperationsFailing
        expr: >-
          sum by (namespace, kind) (increase(loopwright_operations_finished_total{status="failed"}[30m])) >= 3
          and sum by (namespace, kind) (increase(loopwright_operations_finished_total{status="failed"}[30m]))
          / sum by (namespace, kind) (increase(loopwright_operations_finished_total[30m])) > 0.25
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "More than a quarter of {{ $labels.kind }} operations fail"
          description: The log line that ends each one has its deployment and its cause.
      # Twice the default of operations.install_timeout, which leaves time for the undo.
      - alert: LoopwrightOperationOverdue
        expr: max by (namespace, kind) (loopwright_operations_oldest_age_seconds{kind!="cleanup"}) > 7200
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "An operation ({{ $labels.kind }}) has run for {{ $value | humanizeDuration }}"
          description: Its status says what it waits for.
      - alert: LoopwrightCleanupStuck
        expr: max by (namespace) (loopwright_cleanups_stuck) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} cleanups cannot remove what remains"
          description: They keep trying. The log lines "a step failed" have the deployment and the obstacle.
      - alert: LoopwrightMachineReleaseFailing
        expr: max by (namespace) (loopwright_machine_releases_failing) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} machines cannot be released, and may still cost money"
          description: GET /api/v1/machines shows each one's problem.
      - alert: LoopwrightMachineReleasePending
        expr: max by (namespace) (loopwright_machine_releases_pending) > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: Releases of machines have been pending for two hours
          description: GET /api/v1/machines lists them as releasing.

  - name: loopwright-policies
    rules:
      # A catch-up queues everything anew, which resets the lag. The window bridges that.
      - alert: LoopwrightPolicyLag
        expr: max by (namespace, kind) (max_over_time(loopwright_policy_lag_seconds{kind=~"write|script"}[7m])) > 300
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Components lag behind their policies ({{ $labels.kind }})"
          description: GET /api/v1/policy-delivery lists the problems.
      # Four times the default of policy.catch_up_interval.
      - alert: LoopwrightPolicyCatchUpOverdue
        expr: time() - max by (namespace) (loopwright_policy_catch_up_timestamp_seconds) > 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No catch-up with the policy engine has succeeded for an hour
          description: Changes may be going unnoticed. GET /api/v1/policy-delivery lists the problems.
