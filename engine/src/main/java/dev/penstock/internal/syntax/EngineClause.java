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
        @Nullable Expression sampleBy,
        List<TtlRule> ttl,
        SettingsClause settings) {

    /** Deletes the rows that meet the condition once their time has come. A rule with codecs is only a hint. */
    public record TtlRule(Expression time, @Nullable Expression where, List<Expression> codecs) {
        public boolean deletes() {
            return codecs.isEmpty();
        }
    }

    public static EngineClause of(String name) {
        return new EngineClause(name, List.of(), null, null, null, null, List.of(), SettingsClause.NONE);
    }

    public EngineClause withName(String name) {
        return new EngineClause(name, arguments, partitionBy, primaryKey, orderBy, sampleBy, ttl, settings);
    }

    public EngineClause withKeys(@Nullable Expression primaryKey, @Nullable Expression orderBy) {
        return new EngineClause(name, arguments, partitionBy, primaryKey, orderBy, sampleBy, ttl, settings);
    }

    public EngineClause withTtl(List<TtlRule> ttl) {
        return new EngineClause(name, arguments, partitionBy, primaryKey, orderBy, sampleBy, ttl, settings);
    }

    public EngineClause withSettings(SettingsClause settings) {
        return new EngineClause(name, arguments, partitionBy, primaryKey, orderBy, sampleBy, ttl, settings);
    }

    public boolean hasKeys() {
        return partitionBy != null || primaryKey != null || orderBy != null || sampleBy != null;
    }

    public List<Expression> partitionKey() {
        return elements(partitionBy);
    }

    public List<Expression> sortingKey() {
        return elements(orderBy);
    }

    public List<Expression> primaryKeyElements() {
        return elements(primaryKey == null ? orderBy : primaryKey);
    }

    /** The elements of a tuple, or else the expression alone. */
    public static List<Expression> elements(@Nullable Expression key) {
        if (key instanceof Expression.Invocation tuple && tuple.name().equals("tuple")) {
            return tuple.arguments();
        }
        return key == null ? List.of() : List.of(key);
    }
}
