package dev.penstock.internal.table.storage;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.scan.PartsInput;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Memory and the Log family. Their rows are in parts, as a MergeTree's are, but have no key. */
public final class LogStorage implements Storage {
    /** For a temporary table that names no engine. */
    public static final String TEMPORARY_ENGINE = "Memory";

    public static boolean isTemporaryDefault(EngineClause clause) {
        return clause.name().isEmpty() || clause.name().equals(TEMPORARY_ENGINE);
    }

    @Override
    public List<String> engines() {
        return List.of(TEMPORARY_ENGINE, "Log", "TinyLog", "StripeLog");
    }

    @Override
    public Set<Feature> features() {
        return Set.of(Feature.INITIAL_ROWS, Feature.QUERY_SETTINGS);
    }

    @Override
    public Optional<MergeTree> mergeTree(Table table) {
        return Optional.of(MergeTree.of(table, Optional.empty()));
    }

    @Override
    public TableInput read(Table table, boolean isFinal, QueryContext context) {
        return Storage.withoutFinal(
                table.name(), isFinal, new PartsInput(table, context.snapshot().parts(table), context));
    }

    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {
        sink.addParts(mergeTree(table).orElseThrow());
    }
}
