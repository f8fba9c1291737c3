package dev.penstock.internal.ingest.kafka;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.ingest.client.OutgoingMessage;
import java.time.Instant;

/**
 * What a topic's config demands of a message.
 *
 * @param mostMillisBefore how far its timestamp may lie before the broker's time
 */
record TopicMessageLimits(MessageSizeLimit size, boolean needsKey, long mostMillisBefore, long mostMillisAfter) {
    /** For the rules other than the size. */
    void require(OutgoingMessage message, String topic, long nowMillis) {
        if (needsKey && message.key() == null) {
            throw new DataException(
                    INCORRECT_DATA,
                    "Topic " + topic
                            + " is compacted, and refuses a message without a key. Give the table a column _key String");
        }
        Long millis = message.timestampMillis();
        if (millis != null && (nowMillis - millis > mostMillisBefore || millis - nowMillis > mostMillisAfter)) {
            throw new DataException(
                    INCORRECT_DATA,
                    "Topic %s refuses a message with the timestamp %s. Correct _timestamp, or raise the topic's message.timestamp.%s.max.ms"
                            .formatted(topic, Instant.ofEpochMilli(millis), millis < nowMillis ? "before" : "after"));
        }
    }
}
