package dev.penstock.internal.differential;

import dev.penstock.internal.analyze.Analyzer;
import dev.penstock.internal.analyze.Context;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.analyze.PlanInput;
import dev.penstock.internal.analyze.TopicCall;
import dev.penstock.internal.column.Block;
import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.duckdb.Executor;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Dictionary;
import dev.penstock.internal.govern.Caller;
import dev.penstock.internal.parse.Parser;
import dev.penstock.internal.plan.Plan;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.type.Type;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Types expressions of the sample columns. It runs no query, so it finds most refusals cheaply. */
final class Typer implements Context, AutoCloseable {
    private final Executor executor;
    private final Input row = new PlanInput(Plan.scanning(Samples.fields(), Block.ofRows(Samples.fields(), List.of())));

    Typer(Path directory) {
        executor = new Executor(directory, directory, 1L << 30);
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
    public Input openTopic(TopicCall call) {
        throw PenstockException.unsupported("A topic in a random expression");
    }

    @Override
    public Input open(TableName table, boolean isFinal) {
        throw PenstockException.unsupported("A table in a random expression");
    }

    @Override
    public Optional<Input> openView(TableName view, Supplier<Map<String, Term>> parameters) {
        return Optional.empty();
    }

    @Override
    public Context with(SettingsClause settings) {
        throw PenstockException.unsupported("A setting in a random expression");
    }

    @Override
    public void close() {
        executor.close();
    }
}
