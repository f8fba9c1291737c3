package dev.penstock.internal.ingest.topic;

import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.kafka.KafkaTopicReader;
import dev.penstock.internal.sql.context.PlanInput;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.table.query.SystemTable;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The rows of the table function {@code kafkaTopics}. */
final class TopicList {
    /** The ranges are those of the partitions that have a leader. */
    private record Topic(String name, int partitions, List<TopicMetadata.Range> ranges) {}

    private static final SystemTable.Builder<Topic> COLUMNS = new SystemTable.Builder<Topic>()
            .text("name", Topic::name)
            .column("partitions", "UInt32", Topic::partitions)
            .column(
                    "messages",
                    "UInt64",
                    topic -> topic.ranges().stream()
                            .mapToLong(range -> Math.max(0, range.end() - range.start()))
                            .sum());

    private TopicList() {}

    /** The table's pattern of topics matches them all. */
    static TableInput of(KafkaTable table) {
        TopicMetadata metadata;
        try (KafkaTopicReader reader = new KafkaTopicReader(table)) {
            metadata = reader.availableMetadata();
        }
        List<Topic> topics = metadata.partitions().stream()
                .collect(Collectors.groupingBy(PartitionId::topic, TreeMap::new, Collectors.toList()))
                .entrySet()
                .stream()
                .map(topic -> new Topic(
                        topic.getKey(),
                        topic.getValue().size(),
                        topic.getValue().stream()
                                .filter(metadata.ranges()::containsKey)
                                .map(metadata::range)
                                .toList()))
                .toList();
        return new PlanInput(Plan.scanning(COLUMNS.fields(), COLUMNS.block(topics)));
    }
}
