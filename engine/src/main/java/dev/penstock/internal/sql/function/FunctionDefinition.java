package dev.penstock.internal.sql.function;

import static dev.penstock.internal.base.type.IntegerType.UINT8;

import com.google.common.collect.Sets;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernel;
import dev.penstock.internal.sql.plan.Term.KernelCall;
import dev.penstock.internal.sql.plan.Term.Template;
import dev.penstock.internal.sql.plan.Terms;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The definition of one scalar function overload: its names, signature, options and {@link FunctionBinder}. Definitions that
 * share a name are tried in order.
 *
 * @param names the name, then its aliases
 * @param monotonicity lets a filter on the function skip data by the range of its argument
 */
public record FunctionDefinition(
        List<String> names,
        Set<Option> options,
        Signature signature,
        FunctionBinder binder,
        @Nullable Monotonicity monotonicity) {
    public FunctionDefinition(List<String> names, Set<Option> options, Signature signature, FunctionBinder binder) {
        this(names, options, signature, binder, null);
    }

    public enum Option {
        AGGREGATE,
        /** Its names match in any case, as those from standard SQL do. */
        ANY_CASE,
        /** A lambda may come before the arguments of its signature. */
        HIGHER_ORDER,
        /** Its SQL is NULL wherever an argument is, so it needs no guard. */
        PROPAGATES_NULLS,
        /** It gets Nullable arguments as they are, and alone decides whether its result is Nullable. */
        SEES_NULLS,
        /** It gets LowCardinality arguments as they are, and alone decides whether its result is LowCardinality. */
        SEES_LOW_CARDINALITY,
        /** The analyzer adds a last argument: an array of the names that the others would have as columns. */
        SEES_NAMES,
        /** Its result is not LowCardinality, whatever its arguments are. */
        DROPS_LOW_CARDINALITY,

        /**
         * If its binder returns a constant, ClickHouse treats the call as constant even when some arguments are
         * columns.
         */
        FOLDS_TO_CONSTANT,
        /** ClickHouse does not take a call without arguments for a constant. */
        COLUMN_WITHOUT_ARGUMENTS,
        /** ClickHouse does not take a call for a constant, even if its arguments are. */
        NEVER_FOLDS,
        /** Its kernel reads something besides its arguments, such as a dictionary or a setting, so a later query may get other results. */
        NONDETERMINISTIC
    }

    public static Builder scalar(String... names) {
        return new Builder(names);
    }

    public FunctionDefinition monotonic(Monotonicity bounds) {
        return new FunctionDefinition(names, options, signature, binder, bounds);
    }

    public FunctionDefinition with(Option option) {
        return new FunctionDefinition(
                names, Set.copyOf(Sets.union(options, Set.of(option))), signature, binder, monotonicity);
    }

    public String name() {
        return names.get(0);
    }

    public boolean has(Option option) {
        return options.contains(option);
    }

    public static final class Builder {
        private final List<String> names;
        private final Set<Option> options = new HashSet<>();
        private Signature signature = new Signature(List.of(), List.of(), null);

        private Builder(String... names) {
            this.names = List.of(names);
        }

        public Builder with(Option... added) {
            options.addAll(List.of(added));
            return this;
        }

        public Builder takes(ParameterType... parameters) {
            signature = new Signature(List.of(parameters), signature.optional(), signature.repeated());
            return this;
        }

        public Builder optional(ParameterType... parameters) {
            signature = new Signature(signature.required(), List.of(parameters), signature.repeated());
            return this;
        }

        public Builder repeated(ParameterType parameter) {
            signature = new Signature(signature.required(), signature.optional(), parameter);
            return this;
        }

        /** See {@link Template} for the holes. */
        public FunctionDefinition sql(Type result, String sql) {
            return by(arguments -> Terms.sql(result, sql, arguments.all()));
        }

        public FunctionDefinition condition(String sql) {
            return by(arguments -> Terms.condition(UINT8, sql, arguments.all()));
        }

        public FunctionDefinition java(Type result, Kernel kernel) {
            return with(Option.PROPAGATES_NULLS).by(arguments -> new KernelCall(result, kernel, arguments.all()));
        }

        public FunctionDefinition kernel(Type result, ColumnKernel kernel) {
            return with(Option.PROPAGATES_NULLS).by(arguments -> KernelCall.of(result, kernel, arguments.all()));
        }

        public FunctionDefinition by(FunctionBinder binder) {
            return new FunctionDefinition(names, Set.copyOf(options), signature, binder);
        }
    }
}
