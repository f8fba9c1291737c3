#!/bin/bash
# Records what a release stores, for UpgradeTest:  make.sh ARCHIVE.zip /path/to/that/release/bin/penstock
# The archive has a lone node, a cluster of two with a secret, a cluster of one without, their ZooKeeper, their Kafka
# broker and two backups. Every password here is made up.
set -euo pipefail
archive=$(realpath -m "$1"); shift; penstock=("$@")
work=$(mktemp -d); cd "$work"
export PENSTOCK_JAVA_OPTS=-Dzookeeper.preAllocSize=16
pids=()
trap 'kill "${pids[@]}" 2>/dev/null || true' EXIT

# Starts a command, and leaves the line that says where it listens in $ready.
start() {
  local log=$1.log; shift
  "${penstock[@]}" "$@" >"$log" 2>&1 & pids+=($!)
  until ready=$(grep 'is ready' "$log"); do kill -0 $!; sleep 0.2; done
}
node() {
  start "$1" server --config config.yaml --http-port 0 --data-dir "$@"
  url=$(grep -o 'http://[0-9.:]*' <<<"$ready")
}
# Sends each line of standard input as a statement.
sql() {
  while read -r statement; do
    curl -sS --fail-with-body "$1/?allow_experimental_kafka_offsets_storage_in_keeper=1" --data-binary "$statement"
  done
}
produce() { "${penstock[@]}" produce --broker "$brokers" --topic orders --partitions 2; }

start sandbox sandbox --kafka-port 0 --keeper-port 0 --data-dir sandbox
read -r brokers keeper < <(grep -o '127[0-9.:]*' <<<"$ready" | xargs)
printf 'backup_dir: backups\nquery_memory_mb: 256\nmacros: {brokers: "%s"}\n' "$brokers" >config.yaml

node lone; lone=$url
node open --keeper "$keeper/open" --cluster my_cluster; open=$url
export PENSTOCK_CLUSTER_SECRET=not-for-any-log
node 1-a --keeper "$keeper" --cluster my_cluster --shard 1 --replica a; a=$url
node 1-b --keeper "$keeper" --cluster my_cluster --shard 1 --replica b; b=$url
{ seq 1 6; echo seven; } | produce

# define URL GROUP ON_CLUSTER MODE
define() {
  sql "$1" <<SQL
CREATE DATABASE shop $3 COMMENT 'a shop'
CREATE NAMED COLLECTION cloud $3 AS kafka_broker_list = '{brokers}', kafka_security_protocol = 'sasl_plaintext', kafka_sasl_mechanism = 'PLAIN', kafka_sasl_username = 'loader', kafka_sasl_password = 'made-up-collection' NOT OVERRIDABLE
CREATE TABLE shop.orders $3 (id UInt32, part UInt8) ENGINE = ReplicatedMergeTree('/tables/{shard}/orders', '{replica}') ORDER BY id
CREATE TABLE shop.items $3 (k UInt64, name String, tags Array(LowCardinality(String)), price Nullable(Decimal(9, 2)), version UInt8) ENGINE = ReplicatedReplacingMergeTree(version) PARTITION BY intDiv(k, 10) ORDER BY k
CREATE TABLE shop.queue $3 (id UInt32) ENGINE = Kafka('{brokers}', 'orders', '$2', 'CSV') SETTINGS $4 kafka_handle_error_mode = 'dead_letter_queue'
CREATE TABLE shop.secured $3 (id UInt32) ENGINE = Kafka('{brokers}', 'secured', 'secured', 'AvroConfluent') SETTINGS kafka_security_protocol = 'sasl_plaintext', kafka_sasl_mechanism = 'PLAIN', kafka_sasl_username = 'loader', kafka_sasl_password = 'made-up-table', format_avro_schema_registry_url = 'http://reader:made-up-registry@127.0.0.1:1'
CREATE TABLE shop.collected $3 (id UInt32) ENGINE = Kafka(cloud, kafka_topic_list = 'collected', kafka_group_name = 'collected', kafka_format = 'CSV')
CREATE TABLE shop.map $3 (k String, v UInt8) ENGINE = KeeperMap('/map') PRIMARY KEY k
CREATE VIEW shop.current $3 AS SELECT k, name FROM shop.items FINAL
CREATE DICTIONARY shop.names $3 (k UInt64, name String) PRIMARY KEY k SOURCE(CLICKHOUSE(DB 'shop' TABLE 'current' USER 'default' PASSWORD 'made-up-dictionary')) LAYOUT(HASHED()) LIFETIME(0)
SQL
}
fill() {
  sql "$1" <<SQL
CREATE MATERIALIZED VIEW shop.totals $2 ENGINE = ReplicatedAggregatingMergeTree ORDER BY part AS SELECT part, sumState(id) AS total, uniqState(id) AS ids, quantileState(id) AS middle FROM shop.orders GROUP BY part
CREATE MATERIALIZED VIEW shop.load $2 TO shop.orders AS SELECT id, id % 2 AS part FROM shop.queue
SYSTEM SYNC KAFKA shop.queue
INSERT INTO shop.items VALUES (11, 'nail', ['iron'], 0.05, 1), (2, 'saw', [], NULL, 1), (4, 'rope', ['hemp'], 3, 1)
INSERT INTO shop.items VALUES (2, 'fine saw', ['steel', 'wood'], 19.9, 2)
OPTIMIZE TABLE shop.items PARTITION 0 FINAL
SYSTEM STOP MERGES $2 shop.items
ALTER TABLE shop.items $2 ADD COLUMN stock UInt16 DEFAULT 7
INSERT INTO shop.items VALUES (21, 'glue', [], 2, 1, 1)
ALTER TABLE shop.items DETACH PARTITION 2
INSERT INTO shop.items SETTINGS insert_deduplication_token = 'once' VALUES (11, 'long nail', ['iron'], 0.08, 2, 500)
INSERT INTO shop.map VALUES ('a/b', 1), ('c', 2)
SQL
}
define "$lone" lone '' ''; fill "$lone" ''
on='ON CLUSTER my_cluster'
define "$a" cluster "$on" "kafka_keeper_path = '/kafka/orders', kafka_replica_name = '{replica}',"; fill "$a" "$on"
define "$open" open "$on" ''
for table in orders items totals; do sql "$b" <<<"SYSTEM SYNC REPLICA shop.$table"; done
sql "$lone" <<<"BACKUP DATABASE shop TO File('lone')"
sql "$a" <<<"BACKUP DATABASE shop TO File('cluster')"
for url in "$lone" "$a" "$b"; do
  sql "$url" <<<"SELECT table, name, rows FROM system.parts WHERE active ORDER BY ALL"
done

kill "${pids[@]:1}"; wait "${pids[@]:1}"
# These wait in the topic for the next release.
{ seq 8 11; echo twelve; } | produce
kill "${pids[0]}"; wait "${pids[0]}"
mv sandbox/keeper sandbox/kafka .
rm -f "$archive"; zip -q -9 -r -D "$archive" lone open 1-a 1-b backups keeper kafka
rm -r "$work"
