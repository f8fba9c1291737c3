package dev.penstock.internal.plan;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.column.Defaults;
import dev.penstock.internal.type.IntegerType;
import dev.penstock.internal.type.NullableType;
import dev.penstock.internal.type.SimpleType;
import dev.penstock.internal.type.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** An expression whose names are resolved and whose ClickHouse type is known. */
public sealed interface Term {
    Type type();

    Traits traits();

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
            return new Constant(type, Defaults.of(type));
        }

        @Override
        public Traits traits() {
            return Traits.NONE;
        }
    }

    /** A column of a relation, or the parameter of a lambda. Ids are never reused, so no name can hide another. */
    record Variable(long id, Type type) implements Term {
        private static final AtomicLong IDS = new AtomicLong();

        public static Variable fresh(Type type) {
            return new Variable(IDS.incrementAndGet(), type);
        }

        @Override
        public Traits traits() {
            return new Traits(Set.of(id), false, false, false);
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
            /** The SQL is a BOOLEAN, and stays one wherever a condition is wanted, so that scans can filter by it. */
            CONDITION,

            /**
             * A condition of which DuckDB makes a join, and so loses the order of the rows. The last operand is the same
             * condition without a join, for rows whose order counts.
             */
            JOINED_CONDITION,
            VOLATILE,

            /** Volatile, and computed from many rows in their order: a window function, or an aggregate such as first. */
            ORDER_SENSITIVE,

            /** The last operand is a kernel that gives the same value, and is the quicker way for a value that Java holds. */
            SHORTCUT
        }

        @Override
        public Traits traits() {
            Traits traits = Traits.of(operands, form == Form.VOLATILE);
            return form == Form.ORDER_SENSITIVE
                    ? new Traits(traits.variables(), true, traits.hasSubquery(), true)
                    : traits;
        }
    }

    record KernelCall(Type type, Kernel kernel, List<Term> operands) implements Term {
        @Override
        public Traits traits() {
            return Traits.of(operands, false);
        }
    }

    /** Only ever an operand of a template. A body that is a condition may be asked for as one. */
    record Lambda(List<Variable> parameters, Term body) implements Term {
        @Override
        public Type type() {
            return body.type();
        }

        @Override
        public Traits traits() {
            Traits inner = body.traits();
            Set<Long> free = new HashSet<>(inner.variables());
            parameters.forEach(parameter -> free.remove(parameter.id()));
            return new Traits(free, inner.isVolatile(), inner.hasSubquery(), inner.isOrderSensitive());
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
        public Traits traits() {
            return new Traits(outerVariables, false, true, false);
        }
    }

    /** Stands for an argument in the body of a {@link Call}, which may use it many times and evaluates it once. */
    final class Argument implements Term {
        private final Type type;
        private final Term source;
        private final Traits traits;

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
        public Traits traits() {
            return traits;
        }
    }

    /** A function applied. Its type may add Nullable and LowCardinality to that of its body. */
    record Call(String name, Type type, List<Term> arguments, Term body, Traits traits) implements Term {
        public Call(String name, Type type, List<Term> arguments, Term body) {
            this(name, type, arguments, body, body.traits());
        }
    }
}
