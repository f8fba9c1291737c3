package dev.penstock.internal.differential;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.ClusterFunction;
import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.sql.context.KafkaTableFunction;
import dev.penstock.internal.sql.context.PlanInput;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.context.TablePattern;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.Caller;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Types expressions of the sample columns. It runs no query, so it finds most refusals cheaply. */
final class Typer implements AnalysisContext, AutoCloseable {
    private final PlanExecutor executor;
    private final TableInput row =
            new PlanInput(Plan.scanning(Samples.fields(), Block.ofRows(Samples.fields(), List.of())));

    Typer(Path directory) {
        executor = new PlanExecutor(directory, directory, 1L << 30);
    }

    Type typeOf(String sql) {
        return Analyzer.expressions(List.of(Parser.expression(Bytes.of(sql), Map.of())), row, this)
                .get(0)
                .type();
    }

    @Override
    public Instant now() {
        return Instant.EPOCH;
    }

    @Override
    public Caller caller() {
        return Caller.local();
    }

    @Override
    public String currentDatabase() {
        return "default";
    }

    @Override
    public Settings settings() {
        return QuerySettings.defaults();
    }

    @Override
    public @Nullable Object evaluate(Term term) {
        return executor.evaluate(term);
    }

    @Override
    public Dictionary dictionary(String name) {
        throw PenstockException.unsupported("A dictionary in a random expression");
    }

    @Override
    public TableInput openCluster(ClusterFunction call) {
        throw PenstockException.unsupported("A table in a random expression");
    }

    @Override
    public TableInput openMerge(TablePattern pattern) {
        throw PenstockException.unsupported("A table in a random expression");
    }

    @Override
    public TableInput openFiles(FileFunctionCall call) {
        throw PenstockException.unsupported("A file in a random expression");
    }

    @Override
    public TableInput openTopic(KafkaTableFunction call) {
        throw PenstockException.unsupported("A topic in a random expression");
    }

    @Override
    public TableInput open(TableName table, boolean isFinal) {
        throw PenstockException.unsupported("A table in a random expression");
    }

    @Override
    public Optional<TableInput> openView(TableName view, Supplier<Map<String, Term>> parameters) {
        return Optional.empty();
    }

    @Override
    public AnalysisContext with(SettingsClause settings) {
        throw PenstockException.unsupported("A setting in a random expression");
    }

    @Override
    public void close() {
        executor.close();
    }
}
