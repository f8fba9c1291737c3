package dev.penstock.benchmarks.workload;

import java.util.List;

public final class Workloads {
    private static final String COUNT = "SELECT count() FROM target";
    private static final String EVENT_COLUMNS = "event_id String, event_type String, user_id UInt64, ts DateTime";
    private static final String EVENT_COPY = "SELECT event_id, event_type, user_id, ts FROM queue";
    private static final String ORDER_COLUMNS = """
            order_id String, version UInt64, customer UUID, amount Decimal(12, 2), coupon Nullable(String), \
            updated DateTime64(3), state LowCardinality(String)""";
    private static final String ORDER_CHECKSUM =
            "SELECT count(), sum(version), sum(amount), count(coupon), max(updated), uniqExact(customer), countIf(state = '') FROM target";
    private static final List<String> ORDER_QUERIES = List.of(
            "SELECT state, sum(amount) FROM target GROUP BY state ORDER BY state",
            "SELECT max(version) FROM target WHERE order_id = 'order-9e3779b1'",
            "SELECT coupon, count() AS n FROM target GROUP BY coupon ORDER BY n DESC, coupon LIMIT 5");

    public static final Workload EVENTS = events("events", Messages.EVENTS, "JSONEachRow", EVENT_COLUMNS, EVENT_COPY);

    public static final List<Workload> ALL = List.of(
            EVENTS,
            requests(),
            enriched(),
            trades(),
            events("avro", Messages.AVRO, "AvroConfluent", EVENT_COLUMNS, EVENT_COPY),
            events("extract", Messages.EVENTS, "JSONAsString", "raw String", """
                    SELECT JSONExtractString(raw, 'event_id') AS event_id, JSONExtractString(raw, 'event_type') AS event_type,
                      JSONExtractUInt(raw, 'user_id') AS user_id, toDateTime(JSONExtractString(raw, 'ts')) AS ts FROM queue"""),
            // Merges take rows away, so the messages are counted beside the target.
            orders(
                    "replacing",
                    List.of(
                            "CREATE TABLE target (" + ORDER_COLUMNS
                                    + ") ENGINE = ReplacingMergeTree(version) ORDER BY order_id",
                            "CREATE TABLE landed (n UInt64) ENGINE = SummingMergeTree ORDER BY tuple()",
                            "CREATE MATERIALIZED VIEW counter TO landed AS SELECT count() AS n FROM target"),
                    "SELECT sum(n) FROM landed"),
            orders(
                    "shuffled",
                    List.of("CREATE TABLE target (" + ORDER_COLUMNS
                            + ") ENGINE = MergeTree ORDER BY (customer, updated)"),
                    COUNT));

    private Workloads() {}

    public static Workload named(String name) {
        return ALL.stream()
                .filter(workload -> workload.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no workload " + name + ". Choose from "
                        + ALL.stream().map(Workload::name).toList()));
    }

    private static Workload events(String name, Messages messages, String format, String columns, String select) {
        return new Workload(
                name,
                messages,
                12_000_000,
                format,
                columns,
                List.of("""
                        CREATE TABLE target (event_id String, event_type LowCardinality(String), user_id UInt64, ts DateTime)
                        ENGINE = MergeTree ORDER BY (event_type, user_id, ts)"""),
                select,
                COUNT,
                "SELECT count(), sum(user_id), sum(length(event_id)), min(ts), max(ts) FROM target",
                List.of(
                        "SELECT event_type, count() FROM target GROUP BY event_type ORDER BY event_type",
                        "SELECT count(), max(ts) FROM target WHERE event_type = 'cart' AND user_id = 424242",
                        "SELECT toStartOfHour(ts) AS hour, uniqExact(user_id) FROM target GROUP BY hour ORDER BY hour",
                        "SELECT user_id, count() AS n FROM target GROUP BY user_id ORDER BY n DESC, user_id LIMIT 10",
                        "SELECT count() FROM target WHERE event_id LIKE '%abc%'"));
    }

    private static Workload requests() {
        return new Workload(
                "requests",
                Messages.REQUESTS,
                4_000_000,
                "JSONEachRow",
                """
                ts UInt32, host String, method String, url String, status UInt16, bytes UInt64, seconds Float64, \
                client_ip IPv4, agent String, note String, tags Array(String), labels Map(String, String)""",
                List.of("""
                        CREATE TABLE target (ts DateTime, host LowCardinality(String), method LowCardinality(String), url String,
                          status UInt16, bytes UInt64, seconds Float64, client_ip IPv4, agent String, note String,
                          tags Array(String), labels Map(String, String), kafka_offset UInt64)
                        ENGINE = MergeTree PARTITION BY toYYYYMMDD(ts) ORDER BY (host, ts)""", """
                        CREATE TABLE per_minute (minute DateTime, host LowCardinality(String), hits UInt64, errors UInt64)
                        ENGINE = SummingMergeTree ORDER BY (host, minute)""", """
                        CREATE MATERIALIZED VIEW rollup TO per_minute AS
                        SELECT toStartOfMinute(ts) AS minute, host, count() AS hits, countIf(status >= 500) AS errors
                        FROM target GROUP BY minute, host"""),
                """
                SELECT toDateTime(ts) AS ts, host, lower(method) AS method, url, status, bytes, seconds, client_ip, agent,
                  note, tags, labels, _offset AS kafka_offset FROM queue""",
                COUNT,
                """
                SELECT count(), sum(bytes), sum(length(url)), sum(length(note)), sum(kafka_offset),
                  (SELECT sum(hits) FROM per_minute) FROM target""",
                List.of(
                        "SELECT labels['region'] AS region, sum(bytes) FROM target GROUP BY region ORDER BY region",
                        "SELECT count() FROM target WHERE host = 'edge-7.example.com' AND ts >= '2026-03-02 01:00:00'",
                        "SELECT path(url) AS p, count() AS n FROM target WHERE status = 500 GROUP BY p ORDER BY n DESC, p LIMIT 10",
                        "SELECT host, sum(errors) AS e FROM per_minute GROUP BY host ORDER BY e DESC, host LIMIT 5"));
    }

    private static Workload enriched() {
        return new Workload(
                "enriched",
                Messages.PAGE_VIEWS,
                3_000_000,
                "JSONEachRow",
                "user UInt64, at String, ip String, url String, agent String, millis UInt32",
                List.of(
                        "CREATE TABLE users (id UInt64, country String) ENGINE = MergeTree ORDER BY id",
                        "INSERT INTO users SELECT number, ['DE', 'US', 'BR', 'IN', 'JP', 'NG'][1 + number % 6] FROM numbers(300000)",
                        """
                        CREATE DICTIONARY countries (id UInt64, country String) PRIMARY KEY id
                        SOURCE(CLICKHOUSE(TABLE 'users')) LAYOUT(HASHED()) LIFETIME(0)""",
                        """
                        CREATE TABLE target (ts DateTime64(3), local_day Date, user UInt64, visitor UInt64,
                          country LowCardinality(String), ip IPv4, host LowCardinality(String), path String,
                          source LowCardinality(String), browser LowCardinality(String), millis UInt32)
                        ENGINE = MergeTree PARTITION BY toYYYYMM(ts) ORDER BY (host, local_day, cityHash64(user))""",
                        """
                        CREATE TABLE hourly (hour DateTime, country LowCardinality(String), views AggregateFunction(count),
                          visitors AggregateFunction(uniq, UInt64), millis AggregateFunction(quantiles(0.5, 0.95), UInt32))
                        ENGINE = AggregatingMergeTree ORDER BY (hour, country)""",
                        """
                        CREATE MATERIALIZED VIEW rollup TO hourly AS
                        SELECT toStartOfHour(ts) AS hour, country, countState() AS views, uniqState(visitor) AS visitors,
                          quantilesState(0.5, 0.95)(target.millis) AS millis FROM target GROUP BY hour, country"""),
                """
                SELECT parseDateTime64BestEffort(at, 3) AS ts, toDate(ts, 'Europe/Berlin') AS local_day, user,
                  cityHash64(user, agent) AS visitor, dictGet('countries', 'country', user) AS country, toIPv4(queue.ip) AS ip,
                  domain(url) AS host, path(url) AS path, extractURLParameter(url, 'utm_source') AS source,
                  extract(agent, '(Firefox|Safari|Chrome)/') AS browser, millis FROM queue""",
                COUNT,
                """
                SELECT count(), sum(visitor), sum(toUInt32(ip)), sum(length(path)), max(ts),
                  (SELECT countMerge(views) FROM hourly) FROM target""",
                List.of(
                        "SELECT local_day, browser, count() FROM target GROUP BY local_day, browser ORDER BY local_day, browser",
                        """
                        SELECT country, uniqMerge(visitors) > 1000, quantilesMerge(0.5, 0.95)(millis)[2] > 3000 FROM hourly
                        GROUP BY country ORDER BY country"""));
    }

    private static Workload trades() {
        return new Workload(
                "trades",
                Messages.TRADES,
                3_000_000,
                "JSONEachRow",
                "id UUID, pair String, micros Int64, price String, size String, flags String, account UInt32",
                List.of(
                        "CREATE TABLE listings (base String, sector String) ENGINE = MergeTree ORDER BY base",
                        """
                        INSERT INTO listings
                        SELECT concat('C', toString(number)), ['energy', 'metals', 'grain', 'rates'][1 + number % 4] FROM numbers(200)""",
                        """
                        CREATE DICTIONARY sectors (base String, sector String) PRIMARY KEY base
                        SOURCE(CLICKHOUSE(TABLE 'listings')) LAYOUT(COMPLEX_KEY_HASHED()) LIFETIME(0)""",
                        """
                        CREATE TABLE target (ts DateTime64(6), id UUID, base LowCardinality(String), quote LowCardinality(String),
                          sector LowCardinality(String), side Enum8('buy' = 1, 'sell' = 2), price Decimal(18, 4), size Float64,
                          notional Float64, trader UInt64, session LowCardinality(String))
                        ENGINE = MergeTree PARTITION BY toDate(ts) ORDER BY (base, ts)""",
                        """
                        CREATE TABLE candles (base LowCardinality(String), period DateTime,
                          open AggregateFunction(argMin, Decimal(18, 4), DateTime64(6)),
                          close AggregateFunction(argMax, Decimal(18, 4), DateTime64(6)),
                          high SimpleAggregateFunction(max, Decimal(18, 4)), trades SimpleAggregateFunction(sum, UInt64),
                          traders AggregateFunction(uniqCombined, UInt64))
                        ENGINE = AggregatingMergeTree ORDER BY (base, period)""",
                        """
                        CREATE MATERIALIZED VIEW rollup TO candles AS
                        SELECT base, toStartOfFiveMinutes(ts) AS period, argMinState(price, ts) AS open, argMaxState(price, ts) AS close,
                          max(price) AS high, count() AS trades, uniqCombinedState(trader) AS traders FROM target GROUP BY base, period"""),
                """
                SELECT fromUnixTimestamp64Micro(micros) AS ts, id, splitByChar('-', pair)[1] AS base, splitByChar('-', pair)[2] AS quote,
                  dictGetOrDefault('sectors', 'sector', tuple(base), 'other') AS sector, if(position(flags, 'B') > 0, 'buy', 'sell') AS side,
                  toDecimal64(queue.price, 4) AS price, toFloat64(queue.size) AS size, toFloat64(price) * size AS notional,
                  sipHash64(account) AS trader,
                  multiIf(toHour(ts, 'America/New_York') < 9, 'pre', toHour(ts, 'America/New_York') < 16, 'regular', 'post') AS session
                FROM queue WHERE flags != 'X'""",
                COUNT,
                """
                SELECT count(), sum(price), sum(trader), max(ts), countIf(side = 'buy'), countIf(session = 'post'),
                  (SELECT sum(trades) FROM candles) FROM target""",
                List.of(
                        "SELECT sector, quote, count(), max(price) FROM target GROUP BY sector, quote ORDER BY sector, quote",
                        """
                        SELECT period, argMinMerge(open), argMaxMerge(close), max(high) FROM candles WHERE base = 'C7'
                        GROUP BY period ORDER BY period""",
                        "SELECT ts, base, price FROM target ORDER BY notional DESC, ts LIMIT 20"));
    }

    private static Workload orders(String name, List<String> tables, String progress) {
        return new Workload(
                name,
                Messages.ORDERS,
                4_000_000,
                "JSONEachRow",
                ORDER_COLUMNS,
                tables,
                "SELECT * FROM queue",
                progress,
                ORDER_CHECKSUM,
                ORDER_QUERIES);
    }
}
