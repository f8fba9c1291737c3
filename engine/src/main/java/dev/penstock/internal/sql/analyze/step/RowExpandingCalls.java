package dev.penstock.internal.sql.analyze.step;

import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Unnest;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.TermTraits;
import dev.penstock.internal.sql.plan.Terms;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Collects the calls that must become columns of the rows. These are arrayJoin, which multiplies rows, and random
 * values such as rand(), which must be the same wherever a row uses them. Each is added just before the first node that
 * reads it.
 */
public final class RowExpandingCalls {
    private record Call(String identity, Set<Long> variables, boolean multiplies) {}

    private final Map<Call, Assignment> calls = new LinkedHashMap<>();
    private final Set<Variable> applied = new HashSet<>();

    /** A map is the array of its entries. */
    public static Optional<Term> asArray(Term given) {
        Term term = Terms.retyped(given, given.type().withoutLowCardinality());
        if (term.type() instanceof MapType map) {
            TupleType entry = new TupleType(List.of(map.key(), map.value()), List.of("keys", "values"));
            return Optional.of(Terms.mapElements(
                    term, each -> Terms.tuple(entry, List.of(Terms.element(each, 0), Terms.element(each, 1)))));
        }
        return Optional.of(term).filter(array -> array.type() instanceof ArrayType);
    }

    public ResolvedExpression add(List<ResolvedExpression> arguments) {
        if (arguments.size() != 1) {
            throw new PenstockException(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function arrayJoin takes one argument");
        }
        ResolvedExpression argument = arguments.get(0);
        Term array = asArray(argument.term())
                .orElseThrow(() -> new PenstockException(
                        TYPE_MISMATCH,
                        "Function arrayJoin takes an Array or a Map, not "
                                + argument.term().type()));
        Assignment call = calls.computeIfAbsent(
                new Call(argument.identity(), array.traits().variables(), true),
                unused -> new Assignment(Variable.fresh(((ArrayType) array.type()).element()), array));
        return ResolvedExpression.of(call.variable(), "arrayJoin", arguments);
    }

    /** Adds a random value, which must read no column. */
    public ResolvedExpression addRandomValue(ResolvedExpression draw) {
        return draw.as(
                calls.computeIfAbsent(new Call(draw.identity(), Set.of(), false), unused -> Assignment.of(draw.term()))
                        .variable());
    }

    /** Applies the calls that the terms read, and that the rows do not have yet. */
    public Relation apply(Relation rows, List<Term> terms) {
        Relation result = rows;
        Set<Long> read =
                calls.isEmpty() ? Set.of() : TermTraits.of(terms, false).variables();
        for (Map.Entry<Call, Assignment> entry : calls.entrySet()) {
            Assignment call = entry.getValue();
            if (read.contains(call.variable().id()) && applied.add(call.variable())) {
                result = entry.getKey().multiplies()
                        ? new Unnest(apply(result, List.of(call.term())), List.of(call))
                        : Relation.Extend.of(result, List.of(call));
            }
        }
        return result;
    }

    /** Call this after GROUP BY, which drops the columns that have been added so far. */
    public void forgetApplied() {
        applied.clear();
    }
}
