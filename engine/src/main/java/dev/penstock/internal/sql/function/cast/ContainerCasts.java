package dev.penstock.internal.sql.function.cast;

import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** Casts to arrays, maps and tuples, element by element. */
final class ContainerCasts {
    private ContainerCasts() {}

    static Term to(Type target, Term term) {
        Type source = term.type();
        if (target instanceof TupleType tuple && source instanceof TupleType given) {
            return tuple(tuple, term, tuple.isNamed() && given.isNamed());
        }
        if (target instanceof MapType map && source instanceof TupleType given && isPairOfArrays(given)) {
            return zip(map, term);
        }
        if (target instanceof TupleType || source instanceof TupleType || !source.isContainer()) {
            throw mismatch(source, target);
        }
        Type from = Types.element(source);
        Type to = Types.element(target);

        if (from.bare() != SimpleType.NOTHING
                && !from.isText()
                && !Types.hasDynamicValues(from)
                && !Types.hasDynamicValues(to)
                && from.bare().isContainer() != to.bare().isContainer()) {
            throw mismatch(source, target);
        }
        // The entries of a map are matched by position.
        return (source instanceof MapType || target instanceof MapType)
                        && from instanceof TupleType
                        && to instanceof TupleType entry
                ? elements(target, from, term, element -> tuple(entry, element, false))
                : elements(target, from, term, element -> Casts.to(to, element));
    }

    private static Term elements(Type target, Type from, Term term, UnaryOperator<Term> convert) {
        if (term instanceof Constant constant) {
            List<?> values = (List<?>) requireNonNull(constant.value());
            return Casts.constantOf(
                    target,
                    values.stream()
                            .map(value -> convert.apply(new Constant(from, value)))
                            .toList());
        }
        return Terms.sql(target, "list_transform({0}, {1})", term, Terms.lambda(from, convert));
    }

    /** Where elements are matched by name, one that is missing takes its default. */
    private static Term tuple(TupleType target, Term term, boolean byName) {
        TupleType source = (TupleType) term.type();
        if (!byName && target.elements().size() != source.elements().size()) {
            throw mismatch(source, target);
        }
        Function<Term, List<Term>> convert = tuple -> IntStream.range(
                        0, target.elements().size())
                .mapToObj(i -> {
                    Type type = target.elements().get(i);
                    int index = byName ? source.names().indexOf(target.names().get(i)) : i;
                    return index < 0 ? Constant.defaultOf(type) : Casts.to(type, Casts.element(tuple, index));
                })
                .toList();
        if (term instanceof Constant) {
            return Casts.constantOf(target, convert.apply(term));
        }
        return Terms.let(
                term,
                tuple -> Terms.sql(
                        target,
                        "CASE WHEN {0} IS NOT NULL THEN {1} END",
                        tuple,
                        Terms.tuple(target, convert.apply(tuple))));
    }

    private static boolean isPairOfArrays(TupleType type) {
        return type.elements().size() == 2 && type.elements().stream().allMatch(ArrayType.class::isInstance);
    }

    private static Term zip(MapType target, Term arrays) {
        Type pair = new TupleType(List.of(new ArrayType(target.key()), new ArrayType(target.value())));
        return new Conversion(target, value -> {
                    List<?> keys = (List<?>) ((List<?>) value).get(0);
                    List<?> values = (List<?>) ((List<?>) value).get(1);
                    if (keys.size() != values.size()) {
                        throw new DataException(TYPE_MISMATCH, "A Map needs as many values as keys");
                    }
                    return IntStream.range(0, keys.size())
                            .mapToObj(i -> Arrays.asList(keys.get(i), values.get(i)))
                            .toList();
                })
                .of(Casts.to(pair, arrays));
    }

    private static PenstockException mismatch(Type source, Type target) {
        return new PenstockException(
                TYPE_MISMATCH, "Cannot convert " + source + " to " + target + ": their shapes differ");
    }
}
