# Prometheus alert rules for `binwake serve` and `binwake run --listen`.
# They expect the scrape job to be named binwake, and every worker to be one of its targets.
# A connector's alerts leave out the instance, so that they go on when it moves to another worker.
groups:
  - name: binwake-connectors
    rules:
      - alert: BinwakeConnectorFailed
        expr: max without (instance, state) (binwake_connector_state{state="failed"}) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} has failed"
          description: Its page in the console has the cause. Mend that, and restart it.

      - alert: BinwakeConnectorStuck
        expr: max without (instance, state) (binwake_connector_state{state="stuck"}) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} is stuck"
          description: Its page in the console says what it waits for.

      # Starting or reconnecting. The two rules above have the other ways to be unhealthy.
      - alert: BinwakeConnectorUnhealthy
        expr: >
          max without (instance) (binwake_connector_healthy) == 0
          unless max without (instance, state) (binwake_connector_state{state=~"failed|stuck"}) == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} cannot start or reconnect"
          description: Check that it reaches MySQL and Kafka. The console's doctor tries both.

      # A pause and a first snapshot let the lag grow on purpose.
      - alert: BinwakeLagHigh
        expr: >
          max without (instance) (binwake_lag_seconds) > 300
          and max without (instance, state) (binwake_connector_state{state="streaming"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} is {{ $value | humanizeDuration }} behind"
          description: A full queue points at Kafka, and an empty one at MySQL or the worker's CPU.

      # In any state, since a paused connector loses its binlog too. Logs that are kept for ever
      # give +Inf. Without the lag, a retention under 6 hours would keep this firing.
      - alert: BinwakeBinlogAboutToExpire
        expr: >
          min without (instance) (binwake_binlog_left_seconds) < 6 * 3600
          and max without (instance) (binwake_lag_seconds) > 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.connector }} may lose its binlog in {{ $value | humanizeDuration }}"
          description: Get it streaming, or have the server keep its binlog for longer.

      # An idle connector has nothing to store, so the age counts only while there is lag.
      - alert: BinwakeCheckpointOld
        expr: >
          min without (instance) (binwake_checkpoint_age_seconds) > 600
          and max without (instance) (binwake_lag_seconds) > 60
          and max without (instance, state) (binwake_connector_state{state="streaming"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has stored no offset for {{ $value | humanizeDuration }}"
          description: A restart would repeat all since then. Look for a very large transaction.

      - alert: BinwakeEventsSkipped
        expr: sum without (instance) (increase(binwake_skipped_events_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} has skipped events"
          description: Their changes are not in Kafka. The worker's log says where they are.

      - alert: BinwakeReconnectsOften
        expr: sum without (instance) (increase(binwake_reconnects_total[15m])) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.connector }} keeps losing its link to MySQL or Kafka"
          description: The worker's log has each cause.

  - name: binwake-workers
    rules:
      # Every worker reports the whole cluster's number.
      - alert: BinwakeConnectorsUnassigned
        expr: max without (instance) (binwake_cluster_unassigned_connectors) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No worker runs {{ $value }} of the connectors"
          description: The console's overview names them.

      - alert: BinwakeWorkerNotReady
        expr: binwake_worker_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot run connectors"
          description: Its /health says why.

      - alert: BinwakeWorkerDown
        expr: up{job="binwake"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} does not answer"
          description: In a cluster, the other workers take over its connectors.

      - alert: BinwakeAbsent
        expr: absent(binwake_build_info)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No binwake reports
          description: All workers are down, or Prometheus does not scrape them.
