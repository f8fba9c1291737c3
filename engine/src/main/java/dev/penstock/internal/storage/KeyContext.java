package dev.penstock.internal.storage;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.internal.analyze.Context;
import dev.penstock.internal.analyze.Input;
import dev.penstock.internal.analyze.TopicCall;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.function.Dictionary;
import dev.penstock.internal.govern.Caller;
import dev.penstock.internal.plan.Term;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Settings;
import dev.penstock.internal.syntax.SettingsClause;
import dev.penstock.internal.syntax.TableName;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The context of a key, whose value must follow from the row alone: every merge computes it again. */
record KeyContext(Context statement) implements Context {
    static PenstockException notDeterministic() {
        return new PenstockException(
                BAD_ARGUMENTS,
                "A sorting key, a partition key or a TTL must depend on the row alone, not on time, chance or other tables");
    }

    @Override
    public Instant now() {
        throw notDeterministic();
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
    public Input open(TableName table, boolean isFinal) {
        throw notDeterministic();
    }

    @Override
    public Optional<Input> openView(TableName view, Supplier<Map<String, Term>> parameters) {
        return Optional.of(open(view, false));
    }

    @Override
    public Input openTopic(TopicCall call) {
        throw notDeterministic();
    }

    @Override
    public Dictionary dictionary(String name) {
        throw notDeterministic();
    }

    @Override
    public Context with(SettingsClause settings) {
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
