package dev.penstock.internal.alter;

import static dev.penstock.internal.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.internal.error.ErrorCode.INVALID_PARTITION_VALUE;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.catalog.Part;
import dev.penstock.internal.catalog.Table;
import dev.penstock.internal.function.cast.Casts;
import dev.penstock.internal.node.QueryContext;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.syntax.Alteration;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.type.Type;
import dev.penstock.internal.write.Partitions;
import dev.penstock.internal.write.Views;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Says which parts a PARTITION or PART clause means. */
final class PartChoice {
    private PartChoice() {}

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

    private static String id(Expression value, Table table, QueryContext context) {
        List<Expression> key = ((TableDefinition) table.definition()).engine().partitionKey();
        List<Expression> elements = EngineClause.elements(value);
        if (elements.size() != key.size()) {
            throw value.place()
                    .error(
                            INVALID_PARTITION_VALUE,
                            "The partition key has %d elements, and this value has %d"
                                    .formatted(key.size(), elements.size()));
        }
        List<Type> types = Analyzer.expressions(key, Views.noRows(table, context, column -> {}), context).stream()
                .map(Term::type)
                .toList();
        List<@Nullable Object> row = new ArrayList<>();
        for (int i = 0; i < types.size(); i++) {
            Term given = Analyzer.standalone(elements.get(i), context);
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
        return Partitions.of(row, types).id();
    }
}
