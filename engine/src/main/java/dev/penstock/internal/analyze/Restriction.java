package dev.penstock.internal.analyze;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.analyze.step.Expansions;
import dev.penstock.internal.analyze.step.Resolved;
import dev.penstock.internal.analyze.step.Stage;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.plan.Term.Constant;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Invocation;
import dev.penstock.internal.type.ArrayType;
import dev.penstock.internal.type.MapType;
import dev.penstock.internal.type.TupleType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Something that WHERE demands of every row.
 *
 * @param comparison the function that compares the key with the one value, or {@code in} for any number of them
 */
public record Restriction(Expression key, String comparison, List<Constant> values) {
    private static final Map<String, String> MIRRORED = Map.of(
            "equals",
            "equals",
            "notEquals",
            "notEquals",
            "less",
            "greater",
            "greater",
            "less",
            "lessOrEquals",
            "greaterOrEquals",
            "greaterOrEquals",
            "lessOrEquals");

    /** Tells each input what a condition demands of its keys. */
    static void impose(Expression condition, From from, Resolver resolver, Surroundings surroundings) {
        for (From.Prunable table : from.prunable()) {
            if (table.input().prunableKeys().isEmpty()) {
                continue;
            }
            Resolver own = new Resolver(surroundings, table.columns(), new Aliases(Stream.of()));
            Map<String, Expression> keys = new HashMap<>();
            table.input()
                    .prunableKeys()
                    .forEach(key -> keys.put(own.resolve(key, Stage.ROW).identity(), key));
            table.input()
                    .prune(condition.conjuncts().stream()
                            .flatMap(conjunct -> find(conjunct, keys, resolver, surroundings.context()).stream())
                            .toList());
        }
    }

    private static Optional<Restriction> find(
            Expression conjunct, Map<String, Expression> keys, Resolver resolver, Context context) {
        if (!(conjunct instanceof Invocation call) || call.arguments().size() != 2) {
            return Optional.empty();
        }
        Expression right = call.arguments().get(1);
        boolean isList = call.name().equals("in")
                && (right instanceof Expression.Literal || !right.children().isEmpty());
        if (!isList && !MIRRORED.containsKey(call.name())) {
            return Optional.empty();
        }
        Stage stage = new Stage(new Expansions(), null, null);
        List<Resolved> sides = resolver.resolveAll(call.arguments(), stage);
        for (int side = 0; side < (isList ? 1 : 2); side++) {
            Expression key = keys.get(sides.get(side).identity());
            Term other = sides.get(1 - side).term();
            if (key != null && other.traits().isConstant() && !other.traits().hasSubquery()) {
                Constant value = new Constant(other.type(), context.evaluate(other));
                return Optional.of(
                        isList
                                ? new Restriction(key, "in", elements(value))
                                : new Restriction(
                                        key,
                                        side == 0 ? call.name() : requireNonNull(MIRRORED.get(call.name())),
                                        List.of(value)));
            }
        }
        return Optional.empty();
    }

    private static List<Constant> elements(Constant list) {
        if (!(list.value() instanceof List<?> values) || list.type() instanceof MapType) {
            return List.of(list);
        }
        return IntStream.range(0, values.size())
                .mapToObj(i -> new Constant(
                        list.type() instanceof TupleType tuple
                                ? tuple.elements().get(i)
                                : ((ArrayType) list.type()).element(),
                        values.get(i)))
                .toList();
    }
}
