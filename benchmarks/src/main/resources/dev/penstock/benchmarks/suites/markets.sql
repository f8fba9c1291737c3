-- What a trading desk asks of its trades, quotes, candles and positions.

CREATE TABLE trades (ts DateTime64(6), id UUID, symbol LowCardinality(String), venue LowCardinality(String),
  side Enum8('buy' = 1, 'sell' = 2), price Decimal(18, 4), size UInt32, account UInt32, conditions Array(LowCardinality(String)),
  reference String, INDEX by_id id TYPE bloom_filter GRANULARITY 1)
ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (symbol, ts);

CREATE TABLE candles (symbol LowCardinality(String), hour DateTime, open AggregateFunction(argMin, Decimal(18, 4), DateTime64(6)),
  close AggregateFunction(argMax, Decimal(18, 4), DateTime64(6)), volume SimpleAggregateFunction(sum, UInt64),
  accounts AggregateFunction(uniqCombined, UInt32), sizes AggregateFunction(quantileTDigest(0.9), UInt32))
ENGINE = AggregatingMergeTree ORDER BY (symbol, hour);

CREATE MATERIALIZED VIEW to_candles TO candles AS
SELECT symbol, toStartOfHour(ts) AS hour, argMinState(price, ts) AS open, argMaxState(price, ts) AS close, sum(size) AS volume,
  uniqCombinedState(account) AS accounts, quantileTDigestState(0.9)(size) AS sizes FROM trades GROUP BY symbol, hour;

-- batches: 6
INSERT INTO trades SELECT fromUnixTimestamp64Micro(toInt64(1772409600000000 + number * 86000)),
  toUUID(concat('00000000-0000-4000-8000-', leftPad(toString(intHash32(number)), 12, '0'))), concat('S', toString(intHash32(number + 1 * 7919003) % 80)),
  ['XNYS', 'XNAS', 'BATS', 'IEXG'][1 + intHash32(number + 2 * 7919003) % 4], 1 + intHash32(number + 3 * 7919003) % 2, (1000000 + intHash32(number + 4 * 7919003) % 90000) / 10000, 1 + intHash32(number + 5 * 7919003) % 5000,
  intHash32(number + 6 * 7919003) % 60000, if(intHash32(number + 7 * 7919003) % 9 = 0, ['odd-lot', 'late'], ['regular']),
  concat('desk', toString(intHash32(number + 8 * 7919003) % 30), '/algo', toString(intHash32(number + 9 * 7919003) % 12), '/', toString(number))
FROM numbers({batch} * 500000, 500000);

CREATE TABLE quotes (ts DateTime64(6), symbol LowCardinality(String), bid Float64, ask Float64)
ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (symbol, ts);

-- batches: 4
INSERT INTO quotes SELECT fromUnixTimestamp64Micro(toInt64(1772409600000000 + number * 129000)), concat('S', toString(intHash32(number + 1 * 7919003) % 80)),
  100 + intHash32(number + 2 * 7919003) % 900 / 100 AS bid, bid + (1 + intHash32(number + 3 * 7919003) % 20) / 100 FROM numbers({batch} * 500000, 500000);

CREATE TABLE positions (account UInt32, symbol LowCardinality(String), quantity Int64) ENGINE = SummingMergeTree ORDER BY (account, symbol);

INSERT INTO positions SELECT account, symbol, sum(if(side = 'buy', 1, -1) * size) FROM trades GROUP BY account, symbol;

-- batches: 2
INSERT INTO positions SELECT intHash32(number + 1 * 7919003) % 2000, concat('S', toString(intHash32(number + 2 * 7919003) % 80)), 10 FROM numbers({batch} * 20000, 20000);

-- query: trades: the tape
SELECT ts, symbol, price, size FROM trades ORDER BY ts DESC LIMIT 50;

-- query: trades: one by id
SELECT ts, symbol, price FROM trades WHERE id = toUUID(concat('00000000-0000-4000-8000-', leftPad(toString(intHash32(1234567)), 12, '0'))) ORDER BY ts;

-- query: trades: of an account
SELECT symbol, count(), sum(size) FROM trades WHERE account = 4242 GROUP BY symbol ORDER BY symbol;

-- query: trades: candles of a symbol
SELECT toStartOfFifteenMinutes(ts) AS t, argMin(price, ts), max(price), min(price), argMax(price, ts) FROM trades WHERE symbol = 'S7' GROUP BY t ORDER BY t;

-- query: trades: weighted price
-- tolerance: 0.000001
SELECT symbol, sum(toFloat64(price) * size) / sum(size) FROM trades GROUP BY symbol ORDER BY symbol;

-- query: trades: turnover by venue
SELECT venue, side, sum(price * size) FROM trades GROUP BY venue, side ORDER BY venue, side;

-- query: trades: by hour in New York
SELECT toHour(ts, 'America/New_York') AS h, sum(size) FROM trades GROUP BY h ORDER BY h;

-- query: trades: late odd lots
SELECT venue, count() FROM trades WHERE has(conditions, 'late') GROUP BY venue ORDER BY venue;

-- query: trades: by algorithm
SELECT splitByChar('/', reference)[2] AS algo, count() FROM trades GROUP BY algo ORDER BY algo;

-- query: trades: largest accounts
SELECT account, sum(size) AS volume FROM trades GROUP BY account ORDER BY volume DESC, account LIMIT 10;

-- query: trades: last of each symbol
SELECT symbol, ts, price FROM trades ORDER BY symbol, ts DESC LIMIT 1 BY symbol;

-- query: trades: a moving average
-- tolerance: 0.000001
SELECT max(a) FROM (SELECT avg(toFloat64(price)) OVER (ORDER BY ts ROWS BETWEEN 19 PRECEDING AND CURRENT ROW) AS a FROM trades WHERE symbol = 'S3');

-- query: trades: against the quote
SELECT countIf(toFloat64(price) > ask) FROM (SELECT symbol, ts, price FROM trades WHERE symbol IN ('S1', 'S2')) AS t
ASOF JOIN (SELECT symbol, ts, ask FROM quotes WHERE symbol IN ('S1', 'S2')) AS q ON t.symbol = q.symbol AND t.ts >= q.ts;

-- query: quotes: spread percentiles
-- tolerance: 0.12
SELECT toDate(ts) AS d, quantileTDigest(0.9)(ask - bid) FROM quotes GROUP BY d ORDER BY d;

-- query: quotes: volatility
-- tolerance: 0.000001
SELECT symbol, stddevPop(log(ask / bid)) FROM quotes GROUP BY symbol ORDER BY symbol;

-- query: candles: daily
SELECT symbol, toDate(hour) AS d, argMinMerge(open), argMaxMerge(close), sum(volume) FROM candles GROUP BY symbol, d ORDER BY symbol, d;

-- query: candles: active accounts
-- tolerance: 0.03
SELECT symbol, uniqCombinedMerge(accounts) FROM candles GROUP BY symbol ORDER BY symbol;

-- query: candles: large sizes
-- tolerance: 0.03
SELECT toDate(hour) AS d, quantileTDigestMerge(0.9)(sizes) FROM candles GROUP BY d ORDER BY d;

-- query: positions: of an account, FINAL
SELECT symbol, quantity FROM positions FINAL WHERE account = 77 ORDER BY symbol;

-- query: positions: longs, FINAL
SELECT symbol, sumIf(quantity, quantity > 0) FROM positions FINAL GROUP BY symbol ORDER BY symbol;
