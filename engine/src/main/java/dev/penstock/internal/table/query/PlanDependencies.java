package dev.penstock.internal.table.query;

import dev.penstock.internal.base.access.UserIdentity;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.schema.SchemaSources;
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
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the analyzer has taken from its context while it made a plan, which says for how long the plan stays right. */
public final class PlanDependencies {
    private final List<TableName> tables = new ArrayList<>();
    private final Map<TableName, Dictionary> dictionaries = new HashMap<>();
    private boolean hasChangingConstant;
    private @Nullable Instant minute;

    /** The same context, whose use is recorded here. */
    public AnalysisContext watch(AnalysisContext context) {
        return new Watched(context);
    }

    /** The tables, views and dictionaries that were named. */
    public Stream<TableName> names() {
        return Stream.concat(tables.stream(), dictionaries.keySet().stream());
    }

    /** False if the plan contains the time, the result of a subquery, or the rows of a second table. */
    public boolean isCacheable() {
        return !hasChangingConstant && tables.size() <= 1;
    }

    /** False once a dictionary has been loaded again, or the minute that the plan has read is over. */
    boolean areCurrent(QueryContext context) {
        return (minute == null || minute.equals(context.currentMinute()))
                && dictionaries.entrySet().stream()
                        .allMatch(
                                used -> context.tables().dictionaries().get(used.getKey(), context) == used.getValue());
    }

    private final class Watched implements AnalysisContext {
        private final AnalysisContext context;

        Watched(AnalysisContext context) {
            this.context = context;
        }

        @Override
        public Instant now() {
            hasChangingConstant = true;
            return context.now();
        }

        @Override
        public @Nullable Object evaluate(Term term) {
            hasChangingConstant |= term.traits().hasSubquery();
            return context.evaluate(term);
        }

        @Override
        public TableInput open(TableName table, boolean isFinal) {
            tables.add(table);
            return context.open(table, isFinal);
        }

        @Override
        public Optional<TableInput> openView(TableName view, Supplier<Map<String, Term>> parameters) {
            Optional<TableInput> input = context.openView(view, parameters);
            input.ifPresent(unused -> tables.add(view));
            return input;
        }

        @Override
        public TableInput openMerge(TablePattern pattern) {
            hasChangingConstant = true;
            return context.openMerge(pattern);
        }

        @Override
        public TableInput openCluster(ClusterFunction call) {
            hasChangingConstant = true;
            return context.openCluster(call);
        }

        @Override
        public TableInput openFiles(FileFunctionCall call) {
            hasChangingConstant = true;
            return context.openFiles(call);
        }

        @Override
        public TableInput openTopic(KafkaTableFunction call) {
            hasChangingConstant = true;
            return context.openTopic(call);
        }

        @Override
        public Dictionary dictionary(String name) {
            Dictionary dictionary = context.dictionary(name);
            dictionaries.put(TableName.ofDotted(name).in(currentDatabase()), dictionary);
            return dictionary;
        }

        @Override
        public AnalysisContext with(SettingsClause settings) {
            return new Watched(context.with(settings));
        }

        @Override
        public Instant currentMinute() {
            minute = context.currentMinute();
            return minute;
        }

        @Override
        public void preventCaching() {
            hasChangingConstant = true;
        }

        @Override
        public String currentDatabase() {
            return context.currentDatabase();
        }

        @Override
        public UserIdentity identity() {
            return context.identity();
        }

        @Override
        public void requireAllowed(SettingsClause settings) {
            context.requireAllowed(settings);
        }

        @Override
        public Caller caller() {
            return context.caller();
        }

        @Override
        public SchemaSources schemas() {
            return context.schemas();
        }

        @Override
        public Settings settings() {
            return context.settings();
        }
    }
}
