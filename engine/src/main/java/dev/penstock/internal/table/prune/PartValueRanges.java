package dev.penstock.internal.table.prune;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.RowExpression.Input;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.index.PruningExpressions;
import dev.penstock.spi.TimeZones;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What the store's entry for a part says about its rows, so that the part can be skipped without its file. */
final class PartValueRanges {
    private final Table table;
    private final List<Optional<RowExpression>> partitionKey;
    private final boolean isReadable;
    private final Map<String, List<?>> partitionValues = new HashMap<>();

    PartValueRanges(MergeTree tree, AnalysisContext context) {
        this.table = tree.table();
        this.partitionKey = tree.clause().partitionKey().stream()
                .map(new PruningExpressions(table, context)::resolve)
                .toList();
        // The text of a NULL could be taken for that of a string.
        this.isReadable =
                !tree.settings().get(MergeTree.ALLOW_NULLABLE_KEY) && !partitionKey.contains(Optional.empty());
    }

    ValueRange of(Part part, RowExpression expression) {
        ValueRange range = expression instanceof Input input ? ofColumn(part, input) : ValueRange.UNKNOWN;
        int element = range.least() == null ? partitionKey.indexOf(Optional.of(expression)) : -1;
        return element < 0 ? range : ofPartition(part.partition(), element, expression.type());
    }

    private ValueRange ofColumn(Part part, Input input) {
        String column = input.column();
        for (Part.Bounds bounds : part.bounds()) {
            if (bounds.column().equals(column)
                    && table.schemas().hasKept(column, part.schemaVersion())
                    && bounds.type().equals(input.type().toString())) {
                return ValueRange.between(
                                PartBounds.decode(input.type(), bounds.least()),
                                PartBounds.decode(input.type(), bounds.greatest()))
                        .withNulls(true);
            }
        }
        boolean isName = column.equals("_part");
        if ((isName || column.equals("_partition_id"))
                && table.columns().stream()
                        .noneMatch(declared -> declared.name().equals(column))) {
            return ValueRange.of(
                    Bytes.of(isName ? part.name() : part.partition().id()));
        }
        return ValueRange.UNKNOWN;
    }

    private ValueRange ofPartition(Part.Partition partition, int element, Type type) {
        boolean isExact = type.isInteger()
                || type.isDate()
                || type == SimpleType.STRING
                || type instanceof EnumType
                || (type instanceof ZonedType time
                        && TimeZones.withinServers(time::zone).getRules().isFixedOffset());
        List<?> values = isExact && isReadable
                ? partitionValues.computeIfAbsent(partition.text(), text -> TimeZones.withinServers(() -> parse(text)))
                : List.of();
        return values.isEmpty() ? ValueRange.UNKNOWN : ValueRange.of(values.get(element));
    }

    /** Reads the values of the partition key back from their text. The text has lost any bytes that are not UTF-8. */
    private List<?> parse(String text) {
        if (text.contains("\uFFFD")) {
            return List.of();
        }
        List<Type> types =
                partitionKey.stream().map(key -> key.orElseThrow().type()).toList();
        try {
            Term values = Casts.to(types.size() == 1 ? types.get(0) : new TupleType(types), Term.Constant.of(text));
            Object value = requireNonNull(((Term.Constant) values).value());
            return types.size() == 1 ? List.of(value) : (List<?>) value;
        } catch (DataException e) {
            return List.of();
        }
    }
}
