package dev.penstock.internal.sql.syntax;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

    /** ClickHouse Cloud writes Shared where others write Replicated. */
    private static final Pattern REPLICATED = Pattern.compile("^(Replicated|Shared)(?=\\w*MergeTree$)");

    /** Wraps an element of a key that has DESC. Only the definition keeps the direction: parts are always sorted upwards. */
    public static final String DESCENDING = "DESC ";

    /** One rule of a TTL clause: what happens to a row once its time has passed. */
    public record TtlRule(Expression time, TtlAction action) {}

    public static EngineClause of(String name) {
        return new EngineClause(name, List.of(), null, null, null, null, List.of(), SettingsClause.NONE);
    }

    public EngineClause withName(String name) {
        return new EngineClause(name, arguments, partitionBy, primaryKey, orderBy, sampleBy, ttl, settings);
    }

    public EngineClause withArguments(List<Expression> arguments) {
        return new EngineClause(name, arguments, partitionBy, primaryKey, orderBy, sampleBy, ttl, settings);
    }

    public boolean isReplicated() {
        return REPLICATED.matcher(name).find();
    }

    /** The arguments that come before the engine's own: a path and a replica's name, if they are given. */
    public List<Expression> replicationArguments() {
        return arguments.stream()
                .limit(isReplicated() ? 2 : 0)
                .takeWhile(argument -> argument instanceof Expression.Literal)
                .toList();
    }

    /** The same clause without replication, such as MergeTree for ReplicatedMergeTree. */
    public EngineClause unreplicated() {
        return withName(REPLICATED.matcher(name).replaceFirst(""))
                .withArguments(arguments.subList(replicationArguments().size(), arguments.size()));
    }

    /** This clause with the ZooKeeper path and the replica name of another clause. */
    public EngineClause replicatedAs(EngineClause other) {
        return withArguments(Stream.concat(other.replicationArguments().stream(), unreplicated().arguments.stream())
                .toList());
    }

    public EngineClause withKeys(@Nullable Expression primaryKey, @Nullable Expression orderBy) {
        return new EngineClause(name, arguments, partitionBy, primaryKey, orderBy, sampleBy, ttl, settings);
    }

    public EngineClause withSampleBy(@Nullable Expression sampleBy) {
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
        return elements(orderBy).stream().map(EngineClause::withoutDirection).toList();
    }

    public List<Expression> primaryKeyElements() {
        return elements(primaryKey == null ? orderBy : primaryKey).stream()
                .map(EngineClause::withoutDirection)
                .toList();
    }

    public static boolean isDescending(Expression element) {
        return element instanceof Expression.FunctionCall call
                && call.name().equals(DESCENDING)
                && call.arguments().size() == 1;
    }

    public static Expression withoutDirection(Expression element) {
        return isDescending(element) ? element.children().get(0) : element;
    }

    /** The elements of a tuple, or else the expression alone. */
    public static List<Expression> elements(@Nullable Expression key) {
        if (key instanceof Expression.FunctionCall tuple && tuple.name().equals("tuple")) {
            return tuple.arguments();
        }
        return key == null ? List.of() : List.of(key);
    }

    /** Without the arguments, which may be secret. */
    @Override
    public String toString() {
        return "ENGINE = " + name;
    }
}
