// The statements on system.dead_letter_queue.

import {quoteTable} from './quoting.js';
import {query} from './server.js';

export const SHOWN_BYTES = 4096;

/** The letters that a replay takes for a table's own: they follow it through a rename, and pass to its successor. */
const OF_PIPELINE = '(table_uuid = {uuid:UUID} OR (database = {database:String} AND table = {name:String}))';

const ONE_LETTER = `table_uuid = {source:UUID} AND kafka_topic_name = {topic:String} AND kafka_partition = {partition:UInt64}
  AND kafka_offset = {offset:UInt64} AND toUnixTimestamp64Micro(event_time_microseconds) = {time:Int64}`;

const pipelineParameters = ({uuid, database, name}) => ({uuid, database, name});

const letterParameters = letter => ({
  source: letter.table_uuid,
  topic: letter.kafka_topic_name,
  partition: letter.kafka_partition,
  offset: letter.offset_text,
  time: letter.time,
});

export function newest(pipeline, text, limit) {
  return query(
    `
    SELECT database, table, table_uuid, event_time, error, rows_kept, kafka_topic_name, kafka_partition, kafka_tombstone,
      toString(kafka_offset) AS offset_text, toUnixTimestamp64Micro(event_time_microseconds) AS time,
      substring(kafka_key, 1, 256) AS key,
      arrayMap((name, value) -> [name, substring(value, 1, 256)], \`kafka_headers.name\`, \`kafka_headers.value\`) AS headers,
      length(raw_message) AS size, isValidUTF8(raw_message) AND position(raw_message, '\\0') = 0 AS is_text,
      if(is_text, substring(raw_message, 1, ${SHOWN_BYTES}), hex(substring(raw_message, 1, ${SHOWN_BYTES}))) AS message
    FROM system.dead_letter_queue
    WHERE ${pipeline ? OF_PIPELINE : 'true'}
      AND (position(raw_message, {text:String}) > 0 OR position(kafka_key, {text:String}) > 0 OR position(error, {text:String}) > 0)
    ORDER BY event_time_microseconds DESC, kafka_offset DESC LIMIT ${limit}`,
    {text, ...(pipeline && pipelineParameters(pipeline))},
  );
}

/** Replays one letter, or without one all that the pipeline has now. Returns how many passed, and how many are left. */
export async function replay(pipeline, letter) {
  const parameters = {...pipelineParameters(pipeline), ...(letter && letterParameters(letter))};
  const measure = async condition =>
    (
      await query(
        `
    SELECT count() AS count, max(toUnixTimestamp64Micro(event_time_microseconds)) AS latest
    FROM system.dead_letter_queue WHERE ${OF_PIPELINE} AND ${condition}`,
        parameters,
      )
    )[0];
  const before = await measure(letter ? ONE_LETTER : 'true');
  parameters.latest = before.latest;
  const chosen = letter ? ONE_LETTER : 'toUnixTimestamp64Micro(event_time_microseconds) <= {latest:Int64}';
  await query(`SYSTEM REPLAY DEAD LETTERS ${quoteTable(pipeline)} WHERE ${chosen}`, parameters);
  const after = await measure(chosen);
  return {passed: before.count - after.count, left: after.count};
}

export const discard = letter =>
  query(`DELETE FROM system.dead_letter_queue WHERE ${ONE_LETTER}`, letterParameters(letter));
