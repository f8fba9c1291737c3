// The statements on system.dead_letter_queue. A selection of letters is `{condition, parameters}`.

import {quoteTable} from '../base/quoting.js';
import {may} from '../client/rights.js';
import {command, query} from '../client/server.js';

export const SHOWN_BYTES = 4096;

const MICROSECONDS = 'toUnixTimestamp64Micro(event_time_microseconds)';

/** The letters that a replay takes for a table's own: they follow it through a rename, and pass to its successor. */
const OF_PIPELINE = '(table_uuid = {uuid:UUID} OR (database = {database:String} AND table = {name:String}))';

const HOLDS_TEXT = `(position(raw_message, {text:String}) > 0 OR position(kafka_key, {text:String}) > 0
  OR position(error, {text:String}) > 0)`;

export const mayReplay = pipeline => may(`SYSTEM STREAMING ENGINES ON ${quoteTable(pipeline)}`, 'SELECT ON *.*');
export const mayDiscard = () => may('ALTER DELETE ON system.dead_letter_queue', 'SELECT ON *.*');

/** Selects the letters that hold the text, of one pipeline or of all. */
export const matching = (pipeline, text) => ({
  condition: pipeline ? `${OF_PIPELINE} AND ${HOLDS_TEXT}` : HOLDS_TEXT,
  parameters: {text, ...(pipeline && {uuid: pipeline.uuid, database: pipeline.database, name: pipeline.name})},
});

export const only = letter => ({
  condition: `table_uuid = {source:UUID} AND kafka_topic_name = {topic:String} AND kafka_partition = {partition:UInt64}
    AND kafka_offset = {offset:UInt64} AND ${MICROSECONDS} = {time:Int64}`,
  parameters: {
    source: letter.table_uuid,
    topic: letter.kafka_topic_name,
    partition: letter.kafka_partition,
    offset: letter.offset_text,
    time: letter.time,
  },
});

export function newest({condition, parameters}, limit) {
  return query(
    `
    SELECT database, table, table_uuid, error, rows_kept, kafka_topic_name, kafka_partition, kafka_tombstone,
      toString(kafka_offset) AS offset_text, ${MICROSECONDS} AS time, substring(kafka_key, 1, 256) AS key,
      arrayMap((name, value) -> [name, substring(value, 1, 256)], \`kafka_headers.name\`, \`kafka_headers.value\`) AS headers,
      length(raw_message) AS size, isValidUTF8(raw_message) AND position(raw_message, '\\0') = 0 AS is_text,
      if(is_text, substring(raw_message, 1, ${SHOWN_BYTES}), hex(substring(raw_message, 1, ${SHOWN_BYTES}))) AS message
    FROM system.dead_letter_queue WHERE ${condition}
    ORDER BY event_time_microseconds DESC, kafka_offset DESC LIMIT ${limit}`,
    parameters,
  );
}

/** Counts the letters of a selection that can be replayed. The returned selection leaves out any that arrive later. */
export async function countReplayable({condition, parameters}) {
  const [{count, latest}] = await query(
    `SELECT count() AS count, max(${MICROSECONDS}) AS latest
    FROM system.dead_letter_queue WHERE rows_kept = 0 AND ${condition}`,
    parameters,
  );
  return {
    count,
    selection: {condition: `${condition} AND ${MICROSECONDS} <= {latest:Int64}`, parameters: {...parameters, latest}},
  };
}

/** Returns `{passed, failed, written_rows}`. */
export async function replay(pipeline, {condition, parameters}) {
  const [report] = await command(`SYSTEM REPLAY DEAD LETTERS ${quoteTable(pipeline)} WHERE ${condition}`, parameters);
  return report;
}

/** Returns how many letters were deleted. */
export async function discard({condition, parameters}) {
  const [{discarded}] = await command(`SYSTEM DISCARD DEAD LETTERS WHERE ${condition}`, parameters);
  return discarded;
}
