package dev.penstock.internal.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code ENGINE = ...} and the clauses that follow it. */
public record EngineClause(
        String name,
        List<Expression> arguments,
        @Nullable Expression partitionBy,
        @Nullable Expression primaryKey,
        @Nullable Expression orderBy,
        SettingsClause settings) {

    public List<Expression> partitionKey() {
        return elements(partitionBy);
    }

    public List<Expression> sortingKey() {
        return elements(orderBy);
    }

    public List<Expression> primaryKeyElements() {
        return elements(primaryKey == null ? orderBy : primaryKey);
    }

    private static List<Expression> elements(@Nullable Expression key) {
        if (key instanceof Expression.Invocation tuple && tuple.name().equals("tuple")) {
            return tuple.arguments();
        }
        return key == null ? List.of() : List.of(key);
    }
}
