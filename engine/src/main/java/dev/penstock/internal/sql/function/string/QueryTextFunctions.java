package dev.penstock.internal.sql.function.string;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.SimpleType.STRING;
import static dev.penstock.internal.sql.function.FunctionDefinition.scalar;
import static dev.penstock.internal.sql.function.ParameterType.TEXT;

import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.plan.Kernels;
import java.util.List;

/** Functions that group the texts of similar queries, as those of {@code system.query_log}. */
public final class QueryTextFunctions {
    public static final List<FunctionDefinition> ROWS = List.of(
            text("normalizeQuery", false),
            text("normalizeQueryKeepNames", true),
            hash("normalizedQueryHash", false),
            hash("normalizedQueryHashKeepNames", true));

    private QueryTextFunctions() {}

    private static FunctionDefinition text(String name, boolean keepsNames) {
        Kernels.BytesToBytes normalize =
                (data, from, to, result) -> QueryNormalizer.normalize(data, from, to, keepsNames, result);
        return scalar(name).takes(TEXT).kernel(STRING, Kernels.bytesToBytes(normalize));
    }

    private static FunctionDefinition hash(String name, boolean keepsNames) {
        Kernels.BytesToLong hash = (data, from, to) -> QueryNormalizer.hash(data, from, to, keepsNames);
        return scalar(name).takes(TEXT).kernel(UINT64, Kernels.bytesToLong(hash));
    }
}
