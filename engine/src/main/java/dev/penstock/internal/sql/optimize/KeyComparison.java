package dev.penstock.internal.sql.optimize;

import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.sql.plan.ColumnPredicate;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Lambda;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.Expression;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A condition of the form {@code subject <function> constant}, where the function is a comparison or {@code in}. */
record KeyComparison(Term subject, String function, Term constant) {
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

    /** The comparisons that hold wherever the condition does: the condition itself, or the operands of its AND. */
    static Stream<KeyComparison> impliedBy(Term condition) {
        if (!(Terms.source(condition) instanceof Call call)) {
            return Stream.empty();
        }
        if (call.name().equals("and")) {
            return call.arguments().stream().flatMap(KeyComparison::impliedBy);
        }
        String mirrored = MIRRORED.get(call.name());
        if (mirrored == null && !call.name().equals("in")) {
            return Stream.empty();
        }
        Term left = Terms.source(call.arguments().get(0));
        Term right = Terms.source(call.arguments().get(1));
        if (isConstant(right)) {
            return Stream.of(new KeyComparison(left, call.name(), right));
        }
        return mirrored != null && isConstant(left)
                ? Stream.of(new KeyComparison(right, mirrored, left))
                : Stream.empty();
    }

    private static boolean isConstant(Term term) {
        return term.traits().isConstant() && !term.traits().hasSubquery();
    }

    boolean isAbout(Term key) {
        return isSame(subject, key);
    }

    /** A call's lambda is not among its arguments, so calls that contain a lambda never count as the same. */
    private static boolean isSame(Term first, Term second) {
        if (!(first instanceof Call one && second instanceof Call other)) {
            return first.equals(second);
        }
        return !one.name().isEmpty()
                && one.name().equals(other.name())
                && one.type().equals(other.type())
                && one.arguments().size() == other.arguments().size()
                && IntStream.range(0, one.arguments().size())
                        .allMatch(i -> isSame(
                                Terms.source(one.arguments().get(i)),
                                Terms.source(other.arguments().get(i))))
                && Terms.find(Lambda.class, List.of(one, other)).isEmpty();
    }

    ColumnPredicate toPredicate(Expression key, Function<Term, @Nullable Object> evaluator) {
        Constant value = new Constant(constant.type(), evaluator.apply(constant));
        return new ColumnPredicate(key, function, function.equals("in") ? elements(value) : List.of(value));
    }

    private static List<Constant> elements(Constant list) {
        if (!(list.value() instanceof List<?> values) || list.type().bare() instanceof MapType) {
            return List.of(list);
        }
        return IntStream.range(0, values.size())
                .mapToObj(i -> new Constant(
                        list.type().bare() instanceof TupleType tuple
                                ? tuple.elements().get(i)
                                : ((ArrayType) list.type().bare()).element(),
                        values.get(i)))
                .toList();
    }
}
