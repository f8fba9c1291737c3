package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.context.ClusterFunction;
import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.sql.context.KafkaTableFunction;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.context.TablePattern;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.Caller;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The context of a key, whose value must follow from the row alone: every merge computes it again. */
record KeyExpressionContext(AnalysisContext statement) implements AnalysisContext {
    static PenstockException notDeterministic() {
        return new PenstockException(
                BAD_ARGUMENTS,
                "A sorting key, a partition key, an index or a TTL must depend on the row alone, not on time, chance or other tables");
    }

    @Override
    public Instant now() {
        throw notDeterministic();
    }

    /** The best-effort parsers read the clock only for a text that has no year, so ClickHouse allows them in keys. */
    @Override
    public Instant currentMinute() {
        return statement.currentMinute();
    }

    @Override
    public String currentDatabase() {
        throw notDeterministic();
    }

    @Override
    public Caller caller() {
        throw notDeterministic();
    }

    @Override
    public TableInput open(TableName table, boolean isFinal) {
        throw notDeterministic();
    }

    @Override
    public Optional<TableInput> openView(TableName view, Supplier<Map<String, Term>> parameters) {
        return Optional.of(open(view, false));
    }

    @Override
    public TableInput openMerge(TablePattern pattern) {
        throw notDeterministic();
    }

    @Override
    public TableInput openCluster(ClusterFunction call) {
        throw notDeterministic();
    }

    @Override
    public TableInput openFiles(FileFunctionCall call) {
        throw notDeterministic();
    }

    @Override
    public TableInput openTopic(KafkaTableFunction call) {
        throw notDeterministic();
    }

    @Override
    public Dictionary dictionary(String name) {
        throw notDeterministic();
    }

    @Override
    public AnalysisContext with(SettingsClause settings) {
        throw notDeterministic();
    }

    @Override
    public Settings settings() {
        return QuerySettings.defaults();
    }

    @Override
    public @Nullable Object evaluate(Term term) {
        return statement.evaluate(term);
    }
}
