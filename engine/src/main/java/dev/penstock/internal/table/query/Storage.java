package dev.penstock.internal.table.query;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.ILLEGAL_FINAL;
import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.function.DictionaryStructure;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.definition.MergeTree;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;

/**
 * One family of table engines: how its tables are checked, read and written, and what they allow. A new engine implements
 * the first three methods, overrides those of the others that apply to it, and gets a row in the engine's list.
 */
public interface Storage {
    /** What a table of an engine can do beyond SELECT and INSERT. */
    enum Feature {
        /** Its engine clause may have PARTITION BY, PRIMARY KEY or ORDER BY. */
        KEYS,
        /** It has indexes and a TTL, and takes OPTIMIZE. */
        SORTED_PARTS,
        /** It is always read as if with FINAL, and of the ALTERs that change rows or columns it takes only DELETE. */
        IMPLIED_FINAL,
        /** CREATE can fill it from a query. */
        INITIAL_ROWS,
        /** It only shows the rows of other tables, so it refuses TRUNCATE, POPULATE and commands for partitions. */
        PROXY,
        /** OPTIMIZE asks it to pass its rows on, which it has always done already. */
        FLUSHED,
        /** It leaves FINAL to those of the tables that it reads which take it. */
        PASSES_FINAL,
        /** Query settings may stand among its own. They hold for the CREATE, and are not stored. */
        QUERY_SETTINGS,
        /** Tables on other nodes can share its rows or its positions, so it cannot be temporary. */
        SHARED,
        /** It stores nothing. Its rows go to another system and come from there, and only those that come reach its views. */
        STREAMING
    }

    /** The statements that change stored rows, for an engine whose rows are not in parts. */
    interface Mutations {
        void alter(List<Alteration> commands);

        void truncate();
    }

    /** The names that follow {@code ENGINE =}, without {@code Replicated}. */
    List<String> engines();

    TableInput read(Table table, boolean isFinal, QueryContext context);

    /** Hands a block of the table's stored columns to the commit that is being prepared. */
    void write(Table table, Block block, RowSink sink, QueryContext context);

    default Set<Feature> features() {
        return Set.of(Feature.INITIAL_ROWS);
    }

    /** The clause as it is stored, with its defaults written out. */
    default EngineClause canonical(EngineClause clause, QueryContext context) {
        return clause;
    }

    /** The columns of a table whose CREATE lists none, for a canonical clause. */
    default List<ColumnDeclaration> inferColumns(EngineClause clause, QueryContext context) {
        throw new PenstockException(
                INCORRECT_QUERY, "Engine " + clause.name() + " does not infer columns. Give a list of columns, or AS");
    }

    /** The same clause in the form whose settings an ALTER can change by name. */
    default EngineClause withNamedSettings(EngineClause clause) {
        return clause;
    }

    /** Refuses a definition that CREATE or ALTER asks for. For a CREATE, the table is its own predecessor. */
    default void check(Table before, Table table, QueryContext context) {
        EngineClause clause = table.engine();
        if (!clause.arguments().isEmpty() || !clause.settings().isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "Engine " + clause.name() + " takes no arguments and no settings");
        }
    }

    /** Further checks that only CREATE makes. */
    default void checkNew(Table table, QueryContext context) {}

    default void checkRename(Table before, Table renamed, QueryContext context) {}

    /** Refuses a table that no materialized view can write to. */
    default void checkViewTarget(Table table, QueryContext context) {}

    /**
     * Refuses a new table that would get in the way of others of its engine, on any node.
     *
     * @param replaced the table that it takes the place of
     */
    default void checkPlacement(Table table, Snapshot snapshot, Optional<UUID> replaced) {}

    /**
     * Refuses a new table that cannot share its path with another, for a reason beyond their columns and keys.
     *
     * @param neighbour the words that introduce the other table in an error
     */
    default void checkSharing(Table table, Table other, Snapshot own, Snapshot theirs, String neighbour) {}

    /** The path in ZooKeeper and the replica's name, with their macros, or nothing for a table that only its node has. */
    default List<String> pathAndReplica(Table table) {
        return List.of();
    }

    /** The virtual columns that the table's own expressions may name. */
    default List<Field> virtualColumns() {
        return List.of();
    }

    /** The virtual columns that the table's new rows have when they reach a materialized view. */
    default List<Field> virtualColumnsForViews(Table table, QueryContext context) {
        return List.of();
    }

    /** Present if the table keeps its rows in parts. */
    default Optional<MergeTree> mergeTree(Table table) {
        return Optional.empty();
    }

    /** Present if joinGet can look rows up in the table. */
    default Optional<DictionaryStructure> joinStructure(Table table) {
        return Optional.empty();
    }

    /** Present if the engine's arguments name other tables: a database at this position, and tables at the next. */
    default OptionalInt databaseArgument() {
        return OptionalInt.empty();
    }

    /** Present if the table only stands for another, which takes its rows. That table need not exist. */
    default Optional<TableName> destination(Table table, Snapshot snapshot) {
        return Optional.empty();
    }

    /** The table that {@link #destination} names. */
    default Optional<Table> localTable(Table table, Snapshot snapshot) {
        return destination(table, snapshot).map(snapshot.catalog()::table);
    }

    /** The tables among which the table divides its rows. None unless there are several shards: then {@link #localTable} is only this node's. */
    default List<ShardTarget> shards(Table table, Snapshot snapshot) {
        return List.of();
    }

    /** The expression whose value chooses among the {@link #shards}. */
    default Optional<Expression> shardingKey(Table table) {
        return Optional.empty();
    }

    /** The clause for a restored copy beside its original. What the two would share, such as a path, ends in the suffix. */
    default EngineClause separated(Table table, String suffix, Snapshot snapshot) {
        List<Expression> arguments = new ArrayList<>(table.engine().arguments());
        // The path keeps its macros, for the shards that join later.
        arguments.set(0, Expression.Literal.of(pathAndReplica(table).get(0) + suffix));
        return table.engine().withArguments(arguments);
    }

    /** If a restored table needs secrets before it can be used, what they are and how to give them. */
    default Optional<String> missingSecrets(Table table, QueryContext context) {
        return Optional.empty();
    }

    /** Present if the rows are entries of the store. They lie below this key, and all tables of one path share them. */
    default Optional<StoreKey<String>> rowEntries(Table table) {
        return Optional.empty();
    }

    default Optional<Mutations> mutations(Table table, QueryContext context) {
        return Optional.empty();
    }

    /** For the engines that have no rule for equal keys. */
    static TableInput withoutFinal(TableName name, boolean isFinal, TableInput input) {
        if (isFinal) {
            throw new PenstockException(ILLEGAL_FINAL, "The engine of table " + name + " does not support FINAL");
        }
        return input;
    }
}
