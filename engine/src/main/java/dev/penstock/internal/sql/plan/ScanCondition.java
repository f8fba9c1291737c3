package dev.penstock.internal.sql.plan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.ValueOrder;
import dev.penstock.internal.base.column.ValueRange;
import dev.penstock.internal.base.type.Type;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A condition that every row passes which a query needs from a table. It may let more rows pass than the query's filters do. It
 * has no NOT above its tests, so replacing any test by {@link #ALWAYS} gives another such condition.
 */
public sealed interface ScanCondition {
    ScanCondition ALWAYS = new All(List.of());
    ScanCondition NEVER = new Any(List.of());

    /** False if no row can pass, given which tests some row may pass. */
    boolean mayHold(Predicate<Test> tests);

    /** The same condition with each test replaced. */
    ScanCondition map(Function<Test, ScanCondition> change);

    Stream<Test> tests();

    static ScanCondition all(Stream<? extends ScanCondition> conditions) {
        List<ScanCondition> operands =
                conditions.filter(each -> !each.equals(ALWAYS)).collect(Collectors.toList());
        return operands.contains(NEVER) ? NEVER : operands.size() == 1 ? operands.get(0) : new All(operands);
    }

    static ScanCondition any(Stream<? extends ScanCondition> conditions) {
        List<ScanCondition> operands =
                conditions.filter(each -> !each.equals(NEVER)).collect(Collectors.toList());
        return operands.contains(ALWAYS) ? ALWAYS : operands.size() == 1 ? operands.get(0) : new Any(operands);
    }

    record All(List<ScanCondition> operands) implements ScanCondition {
        @Override
        public boolean mayHold(Predicate<Test> tests) {
            return Iterables.all(operands, operand -> operand.mayHold(tests));
        }

        @Override
        public ScanCondition map(Function<Test, ScanCondition> change) {
            return all(operands.stream().map(operand -> operand.map(change)));
        }

        @Override
        public Stream<Test> tests() {
            return operands.stream().flatMap(ScanCondition::tests);
        }
    }

    record Any(List<ScanCondition> operands) implements ScanCondition {
        @Override
        public boolean mayHold(Predicate<Test> tests) {
            return Iterables.any(operands, operand -> operand.mayHold(tests));
        }

        @Override
        public ScanCondition map(Function<Test, ScanCondition> change) {
            return any(operands.stream().map(operand -> operand.map(change)));
        }

        @Override
        public Stream<Test> tests() {
            return operands.stream().flatMap(ScanCondition::tests);
        }
    }

    /** A test of one expression. Its constants have the expression's type, and none is NULL or nan. */
    sealed interface Test extends ScanCondition {
        RowExpression subject();

        /** The same test of another expression of the same type. */
        Test of(RowExpression other);

        /** Whether a value from the least to the greatest may pass. */
        boolean mayPassBetween(Object least, Object greatest);

        default boolean mayPassIn(ValueRange range) {
            return range.mayHaveValues()
                    && (range.least() == null || mayPassBetween(range.least(), requireNonNull(range.greatest())));
        }

        @Override
        default boolean mayHold(Predicate<Test> tests) {
            return tests.test(this);
        }

        @Override
        default ScanCondition map(Function<Test, ScanCondition> change) {
            return change.apply(this);
        }

        @Override
        default Stream<Test> tests() {
            return Stream.of(this);
        }
    }

    /** The subject lies below an upper bound, or above a lower one. */
    record Bound(RowExpression subject, boolean isUpper, Object value, boolean isIncluded) implements Test {
        @Override
        public Test of(RowExpression other) {
            return new Bound(other, isUpper, value, isIncluded);
        }

        @Override
        public boolean mayPassBetween(Object least, Object greatest) {
            int order = isUpper
                    ? ValueOrder.compare(subject.type(), least, value)
                    : ValueOrder.compare(subject.type(), value, greatest);
            return order < 0 || (order == 0 && isIncluded);
        }
    }

    /** The subject is one of the values or, if the test is negated, is none of them and not NULL. */
    record In(RowExpression subject, List<Object> values, boolean isNegated) implements Test {
        public In {
            values = values.stream().sorted(order(subject)).toList();
        }

        private static Comparator<Object> order(RowExpression subject) {
            Type type = subject.type();
            return (left, right) -> ValueOrder.compare(type, left, right);
        }

        @Override
        public Test of(RowExpression other) {
            return new In(other, values, isNegated);
        }

        @Override
        public boolean mayPassBetween(Object least, Object greatest) {
            Comparator<Object> order = order(subject);
            int found = Collections.binarySearch(values, least, order);
            if (isNegated) {
                return found < 0 || order.compare(least, greatest) != 0;
            }
            return found >= 0 || (~found < values.size() && order.compare(values.get(~found), greatest) <= 0);
        }
    }

    record IsNull(RowExpression subject, boolean isNegated) implements Test {
        @Override
        public Test of(RowExpression other) {
            return new IsNull(other, isNegated);
        }

        @Override
        public boolean mayPassBetween(Object least, Object greatest) {
            return isNegated;
        }

        @Override
        public boolean mayPassIn(ValueRange range) {
            return isNegated ? range.mayHaveValues() : range.mayHaveNulls();
        }
    }

    /** What lies next to the text that a {@link Contains} looks for. */
    enum Edge {
        ANYTHING,
        /** A separator of tokens, or the end of the string. */
        END_OF_TOKEN,
        END_OF_STRING
    }

    /** The subject is a string that contains the text. */
    record Contains(RowExpression subject, Edge before, Bytes text, Edge after) implements Test {
        @Override
        public Test of(RowExpression other) {
            return new Contains(other, before, text, after);
        }

        @Override
        public boolean mayPassBetween(Object least, Object greatest) {
            if (least.equals(greatest)
                    && com.google.common.primitives.Bytes.indexOf(((Bytes) least).array(), text.array()) < 0) {
                return false;
            }
            // The strings with a prefix are neighbours in the order only if the prefix ends with a whole character.
            byte[] prefix = text.array();
            if (before != Edge.END_OF_STRING || !Arrays.equals(prefix, ValueOrder.escaped(text))) {
                return true;
            }
            byte[] low = ValueOrder.escaped((Bytes) least);
            return Arrays.compareUnsigned(ValueOrder.escaped((Bytes) greatest), prefix) >= 0
                    && Arrays.compareUnsigned(low, 0, Math.min(low.length, prefix.length), prefix, 0, prefix.length)
                            <= 0;
        }
    }
}
