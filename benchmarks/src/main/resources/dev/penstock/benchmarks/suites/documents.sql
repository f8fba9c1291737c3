-- Log documents with 50 paths in a JSON column, of which each query reads one. Four paths have a declared type. The
-- others are numbers, words and ids in four objects, and a few of them are missing or change their type in some rows.

CREATE TABLE logs (at DateTime, doc JSON(level LowCardinality(String), http.status UInt16, http.seconds Float64, trace String))
ENGINE = MergeTree ORDER BY at;

-- Making the text takes far longer than storing it, so 250,000 documents are stored 20 times. A repeat lies too far away for
-- either server to compress it.
CREATE TABLE sample AS logs;

INSERT INTO sample SELECT toDateTime(1772409600 + intDiv(number, 50)), concat(
  '{"level":"', ['debug', 'info', 'info', 'warn', 'error'][1 + intHash32(number + 7919003) % 5],
  '","trace":"', hex(intHash64(number)),
  '","service":"service-', toString(intHash32(number + 2 * 7919003) % 40),
  '","message":"Request ', toString(number), ' was answered from the cache of region ', toString(intHash32(number + 3 * 7919003) % 30),
  '","http":{"status":', ['200', '200', '200', '304', '404', '503'][1 + intHash32(number + 4 * 7919003) % 6],
  ',"seconds":', toString(intHash32(number + 5 * 7919003) % 5000 / 1000),
  ',"bytes":', toString(intHash32(number + 6 * 7919003) % 100000),
  ',"route":"/api/v1/items/', toString(intHash32(number + 7 * 7919003) % 300),
  '"},"cost":', toString(intHash32(number + 8 * 7919003) % 1000 / 10),
  if(intHash32(number + 9 * 7919003) % 10 = 0, concat(',"error":"timeout-', toString(number % 7), '"'), ''),
  arrayStringConcat(arrayMap(i -> concat(',"group', toString(intDiv(i, 10)), '.field', toString(i), '":',
    if(i % 5 < 2, toString(intHash32(number * 40 + i) % 1000),
      concat('"v', toString(intHash32(number * 40 + i) % if(i % 5 < 4, 20, 1000000000)), '"'))), range(40))),
  '}')
FROM numbers(250000);

-- batches: 20
INSERT INTO logs SELECT at + {batch} * 5000, doc FROM sample;

DROP TABLE sample SYNC;

-- query: declared: group by a word
SELECT doc.level AS level, count() FROM logs GROUP BY level ORDER BY level;

-- query: declared: filter on a number
SELECT count() FROM logs WHERE doc.http.status >= 500;

-- query: declared: average of a float
SELECT avg(doc.http.seconds) FROM logs;

-- query: declared: greatest id
SELECT max(doc.trace) FROM logs;

-- query: hinted: sum
SELECT sum(doc.http.bytes.:Int64) FROM logs;

-- query: hinted: group by a word
SELECT doc.service.:String AS service, count() FROM logs GROUP BY service ORDER BY service;

-- query: hinted: filter on a word
SELECT count() FROM logs WHERE doc.group1.field12.:String = 'v3';

-- query: hinted: search in a message
SELECT count() FROM logs WHERE doc.message.:String LIKE '%region 17';

-- query: cast: sum
SELECT sum(doc.group0.field1::UInt32) FROM logs;

-- query: cast: group by a route
SELECT doc.http.route::String AS route, count() FROM logs GROUP BY route ORDER BY route;

-- query: cast: greatest id
SELECT max(doc.group3.field34::String) FROM logs;

-- query: cast: integers and floats
SELECT avg(doc.cost::Float64) FROM logs;

-- query: dynamic: filter on a word
SELECT count() FROM logs WHERE doc.group2.field22 = 'v3';

-- query: dynamic: filter on a number
SELECT count() FROM logs WHERE doc.http.bytes > 90000;

-- query: dynamic: a rare path is there
SELECT count() FROM logs WHERE doc.error IS NOT NULL;

-- query: dynamic: group by a word
SELECT toString(service) AS name, n FROM (SELECT doc.service AS service, count() AS n FROM logs GROUP BY service) ORDER BY name
SETTINGS allow_suspicious_types_in_group_by = 1;

-- query: whole documents: the last ten
SELECT at, doc FROM logs ORDER BY at DESC, doc.trace LIMIT 10;
