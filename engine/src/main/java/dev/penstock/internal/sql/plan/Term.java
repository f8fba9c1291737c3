package dev.penstock.internal.sql.plan;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An expression whose names are resolved and whose ClickHouse type is known. */
public sealed interface Term {
    Type type();

    TermTraits traits();

    /** The terms directly inside this one. A call reaches its arguments through its body too, so a walk meets them twice. */
    default List<Term> children() {
        return List.of();
    }

    /** A copy of this term with each child replaced. Use {@link TermRewriter} to go deeper. A leaf returns itself. */
    default Term mapChildren(UnaryOperator<Term> change) {
        return this;
    }

    /** The value is boxed as {@link Column} describes. */
    record Constant(Type type, @Nullable Object value) implements Term {
        public static final Constant NULL = new Constant(NullableType.NULL, null);

        public static Constant of(String text) {
            return new Constant(SimpleType.STRING, Bytes.of(text));
        }

        public static Constant of(long number) {
            return new Constant(IntegerType.INT64, number);
        }

        public static Constant defaultOf(Type type) {
            return new Constant(type, DefaultValues.of(type));
        }

        @Override
        public TermTraits traits() {
            return TermTraits.NONE;
        }
    }

    /** A column of a relation, or the parameter of a lambda. Ids are never reused, so no name can hide another. */
    record Variable(long id, Type type) implements Term {
        private static final AtomicLong IDS = new AtomicLong();

        public static Variable fresh(Type type) {
            return new Variable(IDS.incrementAndGet(), type);
        }

        @Override
        public TermTraits traits() {
            return new TermTraits(Set.of(id), false, false, false);
        }
    }

    /**
     * DuckDB SQL with holes, cast to the type. The SQL is the product's own text: what users wrote is only ever in the
     * operands. {@code {0}} stands for the first operand, {@code {0?}} for it as a BOOLEAN, and {@code {type}} for the
     * DuckDB type of the result.
     */
    record Template(Type type, Form form, String sql, List<Term> operands) implements Term {
        public enum Form {
            VALUE,

            /** The SQL gives a BOOLEAN. It is not cast where a condition is wanted, so that DuckDB can push it into scans. */
            CONDITION,

            /**
             * A condition that DuckDB runs as a join, which reorders the rows. The last operand is an equivalent condition
             * that needs no join, and is used where the order matters.
             */
            JOINED_CONDITION,

            /** Never a constant, even if its operands are: a random value, or an aggregate. */
            VOLATILE,

            /** An aggregate whose result depends on the order of its rows, such as first. */
            ORDER_SENSITIVE,

            /** The last operand is an equivalent term of kernels, which is faster when the input is a block in Java. */
            SHORTCUT
        }

        @Override
        public TermTraits traits() {
            TermTraits traits = TermTraits.of(operands, form == Form.VOLATILE);
            return form == Form.ORDER_SENSITIVE
                    ? new TermTraits(traits.variables(), true, traits.hasSubquery(), true)
                    : traits;
        }

        @Override
        public List<Term> children() {
            return operands;
        }

        @Override
        public Term mapChildren(UnaryOperator<Term> change) {
            return new Template(type, form, sql, operands.stream().map(change).toList());
        }
    }

    /** A window function, or an aggregate, with OVER. It can only occur in the terms of a {@link Relation.Window}. */
    record WindowCall(Template function, WindowSpec window) implements Term {
        @Override
        public Type type() {
            return function.type();
        }

        @Override
        public TermTraits traits() {
            TermTraits inner = TermTraits.of(children(), true);
            return new TermTraits(inner.variables(), true, inner.hasSubquery(), true);
        }

        @Override
        public List<Term> children() {
            return Stream.concat(function.operands().stream(), window.terms()).toList();
        }

        @Override
        public Term mapChildren(UnaryOperator<Term> change) {
            return new WindowCall((Template) function.mapChildren(change), window.mapTerms(change));
        }
    }

    /** A call of a function that is written in Java. */
    record KernelCall(Type type, List<Term> operands, ColumnKernel kernel) implements Term {
        /** A call of a kernel that takes boxed values. */
        public KernelCall(Type type, Kernel kernel, List<Term> operands) {
            this(type, operands, ZonedKernel.inCurrentZone(Kernels.rowByRow(kernel)));
        }

        public static KernelCall of(Type type, ColumnKernel kernel, List<? extends Term> operands) {
            return new KernelCall(type, List.copyOf(operands), ZonedKernel.inCurrentZone(kernel));
        }

        @Override
        public TermTraits traits() {
            return TermTraits.of(operands, false);
        }

        @Override
        public List<Term> children() {
            return operands;
        }

        @Override
        public Term mapChildren(UnaryOperator<Term> change) {
            return new KernelCall(type, operands.stream().map(change).toList(), kernel);
        }
    }

    /**
     * A call of an aggregate function that is written in Java. It can only occur among the aggregates of a {@link
     * Relation.Aggregate}, and outside any lambda.
     *
     * @param condition holds for the rows that it takes, and never where the value is NULL
     * @param isOrderSensitive whether ordered rows must reach it in their order
     */
    record KernelAggregate(
            Type type,
            AggregateKernel<?> kernel,
            Term value,
            @Nullable Term condition,
            boolean isOrderSensitive) implements Term {
        @Override
        public TermTraits traits() {
            TermTraits inner = TermTraits.of(children(), true);
            return new TermTraits(inner.variables(), true, inner.hasSubquery(), isOrderSensitive);
        }

        @Override
        public List<Term> children() {
            return condition == null ? List.of(value) : List.of(value, condition);
        }

        @Override
        public Term mapChildren(UnaryOperator<Term> change) {
            return new KernelAggregate(
                    type,
                    kernel,
                    change.apply(value),
                    condition == null ? null : change.apply(condition),
                    isOrderSensitive);
        }
    }

    /** Occurs only as an operand of a template, where {@code {0?}} makes its body a BOOLEAN. */
    record Lambda(List<Variable> parameters, Term body) implements Term {
        @Override
        public Type type() {
            return body.type();
        }

        @Override
        public TermTraits traits() {
            TermTraits inner = body.traits();
            Set<Long> free = new HashSet<>(inner.variables());
            parameters.forEach(parameter -> free.remove(parameter.id()));
            return new TermTraits(free, inner.isVolatile(), inner.hasSubquery(), inner.isOrderSensitive());
        }

        @Override
        public List<Term> children() {
            return List.of(body);
        }

        @Override
        public Term mapChildren(UnaryOperator<Term> change) {
            return new Lambda(parameters, change.apply(body));
        }
    }

    /**
     * A relation of one column, as a value or as the operand of IN.
     *
     * @param outerVariables the ids of the variables that it reads from the query around it
     */
    record Subplan(Type type, Relation relation, Set<Long> outerVariables) implements Term {
        public Subplan(Type type, Relation relation) {
            this(type, relation, Set.of());
        }

        @Override
        public TermTraits traits() {
            return new TermTraits(outerVariables, false, true, false);
        }
    }

    /** Stands for an argument in the body of a {@link Call}, which may use it many times and evaluates it once. */
    final class Argument implements Term {
        private final Type type;
        private final Term source;
        private final TermTraits traits;

        public Argument(Type type, Term source) {
            this.type = type;
            this.source = source;
            this.traits = source.traits();
        }

        public Term source() {
            return source;
        }

        @Override
        public Type type() {
            return type;
        }

        @Override
        public TermTraits traits() {
            return traits;
        }

        @Override
        public List<Term> children() {
            return List.of(source);
        }

        @Override
        public Term mapChildren(UnaryOperator<Term> change) {
            return new Argument(type, change.apply(source));
        }
    }

    /**
     * A call of one of ClickHouse's functions. Rules read the name and the arguments, and the body computes the value.
     *
     * @param name the function's canonical name, or empty if the call only binds arguments or changes the type
     * @param type may add Nullable and LowCardinality to the type of the body
     */
    record Call(String name, Type type, List<Term> arguments, Term body, TermTraits traits) implements Term {
        public Call(String name, Type type, List<Term> arguments, Term body) {
            this(name, type, arguments, body, body.traits());
        }

        /** A call that is constant only if all its arguments are, even where the body ignores one of them. */
        public static Call of(String name, Type type, List<Term> arguments, Term body) {
            List<Term> parts =
                    Stream.concat(Stream.of(body), arguments.stream()).toList();
            return new Call(name, type, arguments, body, TermTraits.of(parts, false));
        }

        @Override
        public List<Term> children() {
            return Stream.concat(Stream.of(body), arguments.stream()).toList();
        }

        @Override
        public Term mapChildren(UnaryOperator<Term> change) {
            List<Term> changed = arguments.stream().map(change).toList();
            return of(name, type, changed, change.apply(body));
        }
    }
}
