package dev.penstock.internal.command.alter;

import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.INVALID_PARTITION_VALUE;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.write.MaterializedViews;
import dev.penstock.internal.table.write.PartitionSplitter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Says which parts a PARTITION or PART clause means. */
public final class PartitionFilter {
    private PartitionFilter() {}

    static Predicate<Part> of(Alteration.Parts parts, Table table, QueryContext context) {
        if (parts instanceof Alteration.Parts.Named named) {
            return part -> part.name().equals(named.name());
        }
        Predicate<String> chosen = partitions(parts, table, context);
        return part -> chosen.test(part.partition().id());
    }

    /** By their ids. A PART clause means no whole partition. */
    static Predicate<String> partitions(Alteration.Parts parts, Table table, QueryContext context) {
        if (parts instanceof Alteration.Parts.OfValue given) {
            return id(given.value(), table, context)::equals;
        }
        return parts instanceof Alteration.Parts.OfId given
                ? given.id()::equals
                : id -> parts instanceof Alteration.Parts.All;
    }

    /** The id of the partition in which the key has this value. */
    public static String id(Expression value, Table table, QueryContext context) {
        List<Expression> key = table.engine().partitionKey();
        List<Expression> elements = EngineClause.elements(value);
        if (elements.size() != key.size()) {
            throw value.place()
                    .error(
                            INVALID_PARTITION_VALUE,
                            "The partition key has %d elements, and this value has %d"
                                    .formatted(key.size(), elements.size()));
        }
        List<Type> types =
                Analyzer.expressions(key, MaterializedViews.noRows(table, context, column -> {}), context).stream()
                        .map(Term::type)
                        .toList();
        List<@Nullable Object> row = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            Term given = Analyzer.constantExpression(elements.get(i), context);
            Object converted = context.evaluate(Casts.to(types.get(i), given));
            // A number that wrapped would name another partition.
            if (given.type().bare().isInteger()
                    && converted instanceof Long
                    && !converted.equals(context.evaluate(given))) {
                throw elements.get(i)
                        .place()
                        .error(
                                ARGUMENT_OUT_OF_BOUND,
                                "The partition key is " + types.get(i) + ", which cannot hold this value");
            }
            row.add(converted);
        }
        return PartitionSplitter.of(row, types).id();
    }
}
