package dev.penstock.internal.ingest.topic;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.ingest.client.PartitionId;
import dev.penstock.internal.ingest.client.TopicMetadata;
import dev.penstock.internal.ingest.config.KafkaTable;
import dev.penstock.internal.ingest.config.KafkaVirtualColumn;
import dev.penstock.internal.ingest.kafka.KafkaTopicReader;
import dev.penstock.internal.sql.analyze.TableInput;
import dev.penstock.internal.sql.plan.BlockSource;
import dev.penstock.internal.sql.plan.ColumnPredicate;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** The rows of a table's topics. Kafka is asked only when the query runs, and what comes later is left out. */
final class TopicInput implements TableInput {
    private static final Field PARTITION = KafkaVirtualColumn.PARTITION.field();
    private static final Field OFFSET = KafkaVirtualColumn.OFFSET.field();

    private final KafkaTable table;
    private final MessageFormat decoding;
    private final Function<KafkaTopicReader, Map<PartitionId, TopicMetadata.Range>> extent;
    private final Map<String, Variable> variables = new LinkedHashMap<>();
    private final Map<String, Bounds> bounds = new HashMap<>();

    /** Both ends are included. */
    private record Bounds(long first, long last) {
        static final Bounds ALL = new Bounds(0, Long.MAX_VALUE - 1);

        Bounds and(Bounds other) {
            return new Bounds(Math.max(first, other.first), Math.min(last, other.last));
        }
    }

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
    public List<Expression> prunableKeys() {
        return Stream.of(PARTITION.name(), OFFSET.name())
                .filter(name ->
                        columns().stream().noneMatch(column -> column.name().equals(name)))
                .<Expression>map(Identifier::of)
                .toList();
    }

    @Override
    public void prune(List<ColumnPredicate> restrictions) {
        for (ColumnPredicate restriction : restrictions) {
            if (restriction.key() instanceof Identifier key
                    && restriction.values().stream()
                            .allMatch(each -> each.type().isInteger()
                                    && each.value() instanceof Long number
                                    && number >= 0
                                    && number < Long.MAX_VALUE)) {
                LongSummaryStatistics values = restriction.values().stream()
                        .mapToLong(each -> (Long) requireNonNull(each.value()))
                        .summaryStatistics();
                Bounds allowed = switch (restriction.comparison()) {
                    case "equals", "in" -> new Bounds(values.getMin(), values.getMax());
                    case "less" -> new Bounds(0, values.getMax() - 1);
                    case "lessOrEquals" -> new Bounds(0, values.getMax());
                    case "greater" -> new Bounds(values.getMin() + 1, Bounds.ALL.last());
                    case "greaterOrEquals" -> new Bounds(values.getMin(), Bounds.ALL.last());
                    default -> Bounds.ALL;
                };
                bounds.merge(key.dotted(), allowed, Bounds::and);
            }
        }
    }

    @Override
    public Relation relation() {
        if (variables.isEmpty()) {
            // Rows reach DuckDB only in some column.
            variable(decoding.fields().get(0).name());
        }
        List<Field> wanted = variables.keySet().stream()
                .map(name -> new Field(name, typeOf(name)))
                .toList();
        return new Relation.StreamScan(
                "Kafka (" + String.join(", ", table.topics()) + ")",
                () -> open(wanted),
                List.copyOf(variables.values()));
    }

    private BlockSource open(List<Field> wanted) {
        KafkaTopicReader reader = new KafkaTopicReader(table);
        try {
            return new TopicBlockSource(
                    reader,
                    pruned(extent.apply(reader)),
                    decoding,
                    wanted,
                    table.table().name().table());
        } catch (RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    private SortedMap<PartitionId, TopicMetadata.Range> pruned(Map<PartitionId, TopicMetadata.Range> ranges) {
        Bounds partitions = bounds.getOrDefault(PARTITION.name(), Bounds.ALL);
        Bounds offsets = bounds.getOrDefault(OFFSET.name(), Bounds.ALL);
        SortedMap<PartitionId, TopicMetadata.Range> kept = new TreeMap<>();
        ranges.forEach((partition, range) -> {
            if (partition.number() >= partitions.first() && partition.number() <= partitions.last()) {
                kept.put(
                        partition,
                        new TopicMetadata.Range(
                                Math.max(range.start(), offsets.first()), Math.min(range.end(), offsets.last() + 1)));
            }
        });
        return kept;
    }
}
