package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.context.TablePattern;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.MergeTableInput;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.Storage;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;

/** {@code Merge(database, 'regular expression')}, which reads the tables that match at that moment, and takes no rows. */
public final class MergeStorage implements Storage {
    @Override
    public List<String> engines() {
        return List.of("Merge");
    }

    @Override
    public TableInput read(Table table, boolean isFinal, QueryContext context) {
        QueryContext inside = context.within(table.name());
        return new MergeTableInput(
                table.readableColumns(),
                MergeTableInput.matching(pattern(table.engine(), context), inside),
                isFinal,
                inside);
    }

    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {
        throw takesNoRows(table);
    }

    @Override
    public void checkViewTarget(Table table, QueryContext context) {
        throw takesNoRows(table);
    }

    @Override
    public Set<Feature> features() {
        return Set.of(Feature.PROXY, Feature.PASSES_FINAL);
    }

    @Override
    public EngineClause canonical(EngineClause clause, QueryContext context) {
        return clause.withArguments(pattern(clause, context).arguments());
    }

    @Override
    public List<ColumnDeclaration> inferColumns(EngineClause clause, QueryContext context) {
        return MergeTableInput.commonColumns(MergeTableInput.matching(pattern(clause, context), context), context);
    }

    @Override
    public void check(Table before, Table table, QueryContext context) {
        if (!table.engine().settings().isEmpty()) {
            throw new PenstockException(BAD_ARGUMENTS, "Engine Merge takes no settings");
        }
        Predicate<TableName> unused = pattern(table.engine(), context).matcher();
    }

    @Override
    public OptionalInt databaseArgument() {
        return OptionalInt.of(0);
    }

    private static TablePattern pattern(EngineClause clause, QueryContext context) {
        return TablePattern.of(
                clause.arguments(), context.currentDatabase(), argument -> TableArguments.evaluated(argument, context));
    }

    private static PenstockException takesNoRows(Table table) {
        return new PenstockException(
                NOT_IMPLEMENTED,
                table.name() + " is a Merge table, which takes no rows. Write to one of the tables that it reads");
    }
}
