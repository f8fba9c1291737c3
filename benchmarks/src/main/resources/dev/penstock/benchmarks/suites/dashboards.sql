-- What people ask of tables that a topic feeds: logs, product events with a rollup, and change capture.

CREATE TABLE logs (ts DateTime64(3), service LowCardinality(String), level LowCardinality(String), trace_id String,
  status UInt16, duration Float64, url String, body String, tags Map(LowCardinality(String), String),
  INDEX by_trace trace_id TYPE bloom_filter(0.001) GRANULARITY 1, INDEX by_word body TYPE tokenbf_v1(32768, 3, 0) GRANULARITY 1)
  ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (service, ts);

-- batches: 10
INSERT INTO logs SELECT fromUnixTimestamp64Milli(toInt64(1772323200000 + number * 150)),
  concat('service-', toString((intHash64(number + 1 * 1000000007) % 12))), ['info','info','info','info','debug','warn','error'][1 + (intHash64(number + 2 * 1000000007) % 7)],
  if(number = 2345678, '13b46c9dbb0f6b3ce7a0a6a4b1a0f3d5', lower(hex(MD5(toString(intDiv(number, 3)))))), if((intHash64(number + 3 * 1000000007) % 50) = 0, 500, 200), (intHash64(number + 4 * 1000000007) % 100000) / 100,
  concat('https://', ['shop','api','cdn'][1 + (intHash64(number + 5 * 1000000007) % 3)], '.example.com/', ['cart','items','users','search'][1 + (intHash64(number + 6 * 1000000007) % 4)], '/', toString((intHash64(number + 7 * 1000000007) % 500)), '?page=', toString((intHash64(number + 8 * 1000000007) % 20))),
  concat(['request served for','cache miss for','retrying call of','connection closed by'][1 + (intHash64(number + 9 * 1000000007) % 4)], ' user ', toString((intHash64(number + 10 * 1000000007) % 900)), if(number % 1000003 = 77, ' deadlock detected', ' ok')),
  map('region', ['eu','us','ap'][1 + (intHash64(number + 11 * 1000000007) % 3)], 'pod', concat('pod-', toString((intHash64(number + 12 * 1000000007) % 200))), 'version', ['1.4.0','1.4.1','2.0.0'][1 + (intHash64(number + 13 * 1000000007) % 3)], 'tenant', toString((intHash64(number + 14 * 1000000007) % 5000)))
  FROM numbers({batch} * 400000, 400000);

CREATE VIEW errors AS SELECT ts, service, toUInt32(status) AS code, body FROM logs WHERE level = 'error';

CREATE TABLE events (team UInt32, ts DateTime, event LowCardinality(String), user UInt64, properties String)
  ENGINE = MergeTree PARTITION BY toYYYYMM(ts) ORDER BY (team, toDate(ts), event, cityHash64(user));

CREATE TABLE hourly (team UInt32, hour DateTime, event LowCardinality(String), total AggregateFunction(count),
  users AggregateFunction(uniq, UInt64), sizes AggregateFunction(quantiles(0.5, 0.9), UInt64))
  ENGINE = AggregatingMergeTree ORDER BY (team, hour, event);

CREATE MATERIALIZED VIEW to_hourly TO hourly AS SELECT team, toStartOfHour(ts) AS hour, event, countState() AS total,
  uniqState(user) AS users, quantilesState(0.5, 0.9)(toUInt64(user % 1000)) AS sizes FROM events GROUP BY team, hour, event;

-- batches: 10
INSERT INTO events SELECT (intHash64(number + 1 * 1000000007) % 5), toDateTime(1772323200 + intDiv(number, 4)),
  ['view','view','view','click','click','cart','buy'][1 + (intHash64(number + 2 * 1000000007) % 7)], (intHash64(number + 3 * 1000000007) % 300000),
  concat('{"browser":"', ['Chrome','Safari','Firefox'][1 + (intHash64(number + 4 * 1000000007) % 3)], '","path":"/p/', toString((intHash64(number + 5 * 1000000007) % 2000)), '","price":', toString((intHash64(number + 6 * 1000000007) % 900)), ',"flags":{"beta":', ['true','false'][1 + (intHash64(number + 7 * 1000000007) % 2)], '}}')
  FROM numbers({batch} * 400000, 400000);

CREATE TABLE users (id UInt64, country String) ENGINE = MergeTree ORDER BY id;

INSERT INTO users SELECT number, ['DE','US','BR','IN','JP','NG'][1 + (intHash64(number + 1 * 1000000007) % 6)] FROM numbers(300000);

CREATE DICTIONARY countries (id UInt64, country String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE 'users')) LAYOUT(HASHED()) LIFETIME(0);

CREATE TABLE orders (id UInt64, customer UInt32, state LowCardinality(String), amount Decimal(12, 2), version UInt32, deleted UInt8)
  ENGINE = ReplacingMergeTree(version, deleted) ORDER BY id;

INSERT INTO orders SELECT number, (intHash64(number + 1 * 1000000007) % 200000), 'new', toDecimal64((intHash64(number + 2 * 1000000007) % 100000), 2) / 100, 0, 0 FROM numbers(4000000);

-- batches: 3
INSERT INTO orders SELECT 3900000 + number * 7 % 100000, (intHash64(number + 1 * 1000000007) % 200000),
  ['paid','shipped'][1 + (intHash64(number + 2 * 1000000007) % 2)], toDecimal64((intHash64(number + 3 * 1000000007) % 100000), 2) / 100, {batch} + 1, (intHash64(number + 4 * 1000000007) % 20) = 0 FROM numbers({batch} * 20000, 20000);

-- query: logs: newest lines
SELECT ts, service, trace_id, body, tags FROM logs ORDER BY ts DESC LIMIT 100;

-- query: logs: newest lines of a service
SELECT ts, trace_id, body, tags FROM logs WHERE service = 'service-3' ORDER BY ts DESC LIMIT 100;

-- query: logs: one trace
SELECT ts, service, body FROM logs WHERE trace_id = '13b46c9dbb0f6b3ce7a0a6a4b1a0f3d5';

-- query: logs: a rare word
SELECT ts, body FROM logs WHERE hasToken(body, 'deadlock') ORDER BY ts;

-- query: logs: ILIKE
SELECT count() FROM logs WHERE body ILIKE '%Retrying%';

-- query: logs: an hour by minute
SELECT toStartOfMinute(ts) AS m, count() FROM logs WHERE ts >= '2026-03-05 10:00:00' AND ts < '2026-03-05 11:00:00' GROUP BY m ORDER BY m;

-- query: logs: a day by a function of time
SELECT level, count() FROM logs WHERE toStartOfDay(ts) = '2026-03-04 00:00:00' GROUP BY level ORDER BY level;

-- query: logs: an hour through a view
SELECT code, count() FROM errors WHERE service = 'service-3' AND ts BETWEEN '2026-03-05 10:00:00' AND '2026-03-05 11:00:00' GROUP BY code ORDER BY code;

-- query: logs: error rate by interval
SELECT toStartOfInterval(ts, INTERVAL 6 HOUR) AS t, countIf(status >= 500) / count() FROM logs GROUP BY t ORDER BY t;

-- query: logs: buckets in a zone
SELECT toStartOfDay(ts, 'Europe/Berlin') AS d, count() FROM logs GROUP BY d ORDER BY d;

-- query: logs: percentiles
-- tolerance: 0.06
SELECT service, quantiles(0.5, 0.9, 0.99)(duration) FROM logs GROUP BY service ORDER BY service;

-- query: logs: group by a tag
SELECT tags['version'] AS v, count() FROM logs GROUP BY v ORDER BY v;

-- query: logs: filter by a tag
SELECT count(), max(duration) FROM logs WHERE tags['tenant'] = '42' AND status = 500;

-- query: logs: tag names
SELECT DISTINCT arrayJoin(mapKeys(tags)) AS k FROM logs WHERE service = 'service-1' ORDER BY k;

-- query: logs: top paths
SELECT domain(url) AS d, path(url) AS p, count() AS n FROM logs GROUP BY d, p ORDER BY n DESC, d, p LIMIT 10;

-- query: logs: a regular expression
SELECT extract(body, 'user (\\d+)') AS u, count() AS n FROM logs WHERE level = 'error' GROUP BY u ORDER BY n DESC, u LIMIT 10;

-- query: logs: slowest of each service
SELECT service, duration, ts FROM logs ORDER BY service, duration DESC, ts LIMIT 2 BY service;

-- query: events: daily users
-- tolerance: 0.03
SELECT toDate(ts) AS d, uniq(user) FROM events GROUP BY d ORDER BY d;

-- query: events: a day of a team
SELECT event, count() FROM events WHERE team = 2 AND ts >= '2026-03-05 00:00:00' AND ts < '2026-03-06 00:00:00' GROUP BY event ORDER BY event;

-- query: events: by a JSON property
SELECT JSONExtractString(properties, 'browser') AS b, sum(JSONExtractInt(properties, 'price')) FROM events WHERE team = 1 GROUP BY b ORDER BY b;

-- query: events: a funnel
-- tolerance: 0.01
SELECT step, count() FROM (SELECT user, windowFunnel(86400)(ts, event = 'view', event = 'cart', event = 'buy') AS step FROM events WHERE team = 1 GROUP BY user) GROUP BY step ORDER BY step;

-- query: events: last of each user
SELECT sum(t) FROM (SELECT user, argMax(team, (ts, team)) AS t FROM events GROUP BY user);

-- query: events: a tenth by hash
SELECT count() FROM events WHERE cityHash64(user) % 10 = 0;

-- query: events: buyers only
SELECT count() FROM events WHERE team = 3 AND user IN (SELECT user FROM events WHERE team = 3 AND event = 'buy');

-- query: events: a join
SELECT country, count() FROM events JOIN users ON user = id GROUP BY country ORDER BY country;

-- query: events: a dictionary
SELECT dictGet('countries', 'country', user) AS c, count() FROM events GROUP BY c ORDER BY c;

-- query: rollup: counts
SELECT toDate(hour) AS d, countMerge(total) FROM hourly GROUP BY d ORDER BY d;

-- query: rollup: distinct users
-- tolerance: 0.03
SELECT toDate(hour) AS d, uniqMerge(users) FROM hourly GROUP BY d ORDER BY d;

-- query: rollup: percentiles
-- tolerance: 0.06
SELECT event, quantilesMerge(0.5, 0.9)(sizes) FROM hourly GROUP BY event ORDER BY event;

-- query: orders: one, FINAL
SELECT * FROM orders FINAL WHERE id = 3900007;

-- query: orders: of a customer, FINAL
SELECT id, state, amount FROM orders FINAL WHERE customer = 777 ORDER BY id;

-- query: orders: totals, FINAL
SELECT state, count(), sum(amount) FROM orders FINAL GROUP BY state ORDER BY state;
