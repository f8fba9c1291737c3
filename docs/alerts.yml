# Example rules for Prometheus, with the job named penstock. The thresholds are a start: set them to your own needs.
groups:
  - name: penstock
    rules:
      - alert: PenstockDown
        expr: up{job="penstock"} == 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} does not answer"

      - alert: PenstockNotReady
        expr: penstock_ready == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot commit"
          description: "GET /ready gives the reason."

      - alert: PenstockPartitionHeld
        expr: max without (state) (penstock_kafka_partition_state{state=~"blocked|waiting|retrying"})
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} does not read partition {{ $labels.partition }} of {{ $labels.topic }}"
          description: "last_error in system.kafka_consumers_info gives the cause and the fix."

      - alert: PenstockOpenTransaction
        expr: penstock_kafka_open_transaction_seconds > 300
        labels: {severity: page}
        annotations:
          summary: "A producer's transaction has held partition {{ $labels.partition }} of {{ $labels.topic }} for {{ $value | humanizeDuration }}"
          description: "{{ $labels.database }}.{{ $labels.table }} cannot read later messages. last_error in system.kafka_consumers_info gives the transaction's offset and the fix."

      - alert: PenstockLagging
        expr: max by (database, table) (penstock_kafka_lag_seconds and ignoring (state) penstock_kafka_partition_state{state="running"}) > 300
        for: 5m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} is {{ $value | humanizeDuration }} behind"

      - alert: PenstockLeftStopped
        expr: max by (database, table) (penstock_kafka_stopped == 1)
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} has been stopped for an hour"
          description: "Run SYSTEM START before the topic's retention passes the table's position."

      - alert: PenstockDeadLetters
        expr: sum by (database, table) (increase(penstock_kafka_dead_letters_total[15m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} has new dead letters"
          description: "They are in system.dead_letter_queue for 30 days."

      - alert: PenstockSlowCommits
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(penstock_kafka_commit_seconds_bucket[10m]))) > 2
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "Commits on {{ $labels.instance }} take {{ $value | humanizeDuration }}"
          description: "Check the node's disk, the other replicas and ZooKeeper."

      - alert: PenstockMergesBehind
        expr: penstock_table_most_parts_in_partition > 200
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} has {{ $value }} parts in one partition, so inserts are slowed"

      - alert: PenstockReplicaBehind
        expr: penstock_replica_delay_seconds > 300
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.database }}.{{ $labels.table }} on {{ $labels.instance }} is {{ $value | humanizeDuration }} behind"

      - alert: PenstockDegraded
        expr: penstock_replica_degraded == 1
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "New parts of {{ $labels.database }}.{{ $labels.table }} have too few copies"

      - alert: PenstockUnderReplicated
        expr: penstock_replica_under_replicated_parts > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value }} parts of {{ $labels.database }}.{{ $labels.table }} have too few copies"
          description: "Until the other replicas have fetched these parts, losing a disk can lose rows."

      - alert: PenstockNewGaps
        expr: max(delta(penstock_table_rows{database="system",table="kafka_gaps"}[1h])) > 0
        labels: {severity: page}
        annotations:
          summary: "Messages were skipped, or their rows were lost with a disk"
          description: "system.kafka_gaps has the offsets and the reason."

      - alert: PenstockPartsLost
        expr: penstock_replica_lost_parts > 0
        labels: {severity: page}
        annotations:
          summary: "No replica holds {{ $value }} parts of {{ $labels.database }}.{{ $labels.table }}"
          description: "system.replication_queue names them."
