package dev.penstock.internal.sql.function.math;

import static dev.penstock.internal.base.type.FloatType.FLOAT64;
import static dev.penstock.internal.base.type.IntegerType.UINT32;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.ANY_CASE;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.DROPS_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_LOW_CARDINALITY;
import static dev.penstock.internal.sql.function.FunctionDefinition.Option.SEES_NULLS;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.ANY;
import static dev.penstock.internal.sql.function.ParameterType.NUMBER;

import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.ParameterType;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Template;
import java.util.List;
import java.util.Random;

/** Random numbers, not fit for secrets. A last argument only keeps two calls from counting as the same expression. */
public final class RandomFunctions {
    private static final String WORD = "CAST(floor(random() * 4294967296) AS UBIGINT)";

    public static final List<FunctionDefinition> ROWS = List.of(
            plain(UINT32, WORD, "rand", "rand32"),
            plain(UINT64, WORD + " * 4294967296 + " + WORD, "rand64"),
            plain(FLOAT64, "random()", "randCanonical"),
            scalar("randConstant")
                    .optional(ANY)
                    .with(SEES_NULLS, SEES_LOW_CARDINALITY)
                    .by(arguments -> {
                        arguments.environment().preventCaching();
                        return new Constant(UINT32, UINT32.wrap(new Random().nextLong()));
                    }),
            distribution("randUniform", "{0} + random() * ({1} - {0})", NUMBER, NUMBER),
            distribution(
                    "randNormal", "{0} + {1} * sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())", NUMBER, NUMBER),
            distribution("randExponential", "-ln(1 - random()) / {0}", NUMBER));

    private RandomFunctions() {}

    private static FunctionDefinition plain(Type type, String sql, String... names) {
        return scalar(names)
                .optional(ANY)
                .with(ANY_CASE, SEES_NULLS, SEES_LOW_CARDINALITY)
                .by(arguments -> new Template(type, Template.Form.VOLATILE, sql, List.of()));
    }

    private static FunctionDefinition distribution(String name, String sql, ParameterType... parameters) {
        return scalar(name)
                .takes(parameters)
                .optional(ANY)
                .with(DROPS_LOW_CARDINALITY)
                .by(arguments -> new Template(
                        FLOAT64,
                        Template.Form.VOLATILE,
                        sql,
                        arguments.all().stream()
                                .limit(parameters.length)
                                .map(term -> Casts.to(FLOAT64, term))
                                .toList()));
    }
}
