package dev.penstock.internal.ingest.topic;

import com.google.common.collect.Maps;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import dev.penstock.internal.ingest.kafka.KafkaTopicReader;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.internal.sql.plan.IntegerBounds;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/** The rows of a table's topics. Kafka is asked only when the query runs, and what comes later is left out. */
final class TopicInput implements TableInput {
    private static final Field PARTITION = KafkaVirtualColumn.PARTITION.field();
    private static final Field OFFSET = KafkaVirtualColumn.OFFSET.field();

    private final KafkaTable table;
    private final MessageFormat decoding;
    private final Function<KafkaTopicReader, Map<PartitionId, TopicMetadata.Range>> extent;
    private final Map<String, Variable> variables = new LinkedHashMap<>();

    TopicInput(
            KafkaTable table,
            MessageFormat decoding,
            Function<KafkaTopicReader, Map<PartitionId, TopicMetadata.Range>> extent) {
        this.table = table;
        this.decoding = decoding;
        this.extent = extent;
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return table.table().columns();
    }

    @Override
    public List<Field> virtualColumns() {
        return KafkaVirtualColumn.fields();
    }

    @Override
    public Variable variable(String column) {
        return variables.computeIfAbsent(column, name -> Variable.fresh(typeOf(name)));
    }

    @Override
    public boolean isOrdered() {
        return true;
    }

    @Override
    public Map<String, Variable> prunableColumns() {
        return Maps.filterKeys(
                variables,
                name -> (name.equals(PARTITION.name()) || name.equals(OFFSET.name()))
                        && columns().stream().noneMatch(column -> column.name().equals(name)));
    }

    @Override
    public Relation relation() {
        return relation(ScanCondition.ALWAYS);
    }

    @Override
    public Relation relation(ScanCondition condition) {
        if (variables.isEmpty()) {
            // Rows reach DuckDB only in some column.
            variable(decoding.fields().get(0).name());
        }
        List<Field> wanted = variables.keySet().stream()
                .map(name -> new Field(name, typeOf(name)))
                .toList();
        return new Relation.StreamScan(
                "Kafka (" + String.join(", ", table.topics()) + ")",
                () -> open(wanted, condition),
                List.copyOf(variables.values()));
    }

    private BlockSource open(List<Field> wanted, ScanCondition condition) {
        KafkaTopicReader reader = new KafkaTopicReader(table);
        try {
            return new TopicBlockSource(
                    reader,
                    pruned(extent.apply(reader), condition),
                    decoding,
                    wanted,
                    table.table().name().table());
        } catch (RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    private static SortedMap<PartitionId, TopicMetadata.Range> pruned(
            Map<PartitionId, TopicMetadata.Range> ranges, ScanCondition condition) {
        IntegerBounds partitions = IntegerBounds.of(PARTITION.name(), condition);
        IntegerBounds offsets = IntegerBounds.of(OFFSET.name(), condition);
        SortedMap<PartitionId, TopicMetadata.Range> kept = new TreeMap<>();
        ranges.forEach((partition, range) -> {
            if (partition.number() >= partitions.first() && partition.number() <= partitions.last()) {
                kept.put(
                        partition,
                        new TopicMetadata.Range(
                                Math.max(range.start(), offsets.first()),
                                Math.min(range.end() - 1, offsets.last()) + 1));
            }
        });
        return kept;
    }
}
