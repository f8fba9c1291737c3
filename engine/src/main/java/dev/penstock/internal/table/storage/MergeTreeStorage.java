package dev.penstock.internal.table.storage;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import com.google.common.collect.ImmutableMap;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.meta.catalog.DiskParameters;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.s3.InlineDisks;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.SettingsClause;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.collapse.CollapsingRule;
import dev.penstock.internal.table.collapse.EngineArguments;
import dev.penstock.internal.table.collapse.FoldingRule;
import dev.penstock.internal.table.collapse.ReplacingRule;
import dev.penstock.internal.table.collapse.VersionedCollapsingRule;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.scan.FinalInput;
import dev.penstock.internal.table.scan.PartsInput;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The MergeTree family: sorted parts, and for most engines a rule for rows with equal keys. */
public final class MergeTreeStorage implements Storage {
    public static final String DEFAULT_ENGINE = "MergeTree";

    private static final String AGGREGATING = "AggregatingMergeTree";
    private static final Map<String, Function<EngineArguments, CollapseRule>> RULES = ImmutableMap.of(
            "ReplacingMergeTree",
            ReplacingRule::of,
            "SummingMergeTree",
            FoldingRule::summing,
            AGGREGATING,
            FoldingRule::aggregating,
            "CoalescingMergeTree",
            FoldingRule::coalescing,
            "CollapsingMergeTree",
            CollapsingRule::of,
            "VersionedCollapsingMergeTree",
            VersionedCollapsingRule::of);

    @Override
    public List<String> engines() {
        return Stream.concat(Stream.of(DEFAULT_ENGINE), RULES.keySet().stream()).toList();
    }

    @Override
    public Optional<MergeTree> mergeTree(Table table) {
        return Optional.of(MergeTree.of(
                table,
                Optional.ofNullable(RULES.get(table.engine().unreplicated().name()))));
    }

    @Override
    public TableInput read(Table table, boolean isFinal, QueryContext context) {
        MergeTree tree = mergeTree(table).orElseThrow();
        PartsInput parts = new PartsInput(table, context.snapshot().parts(table), context);
        if (tree.collapseRule().isEmpty()) {
            return Storage.withoutFinal(table.name(), isFinal, parts);
        }
        return isFinal || context.settings().get(QuerySettings.FINAL) ? new FinalInput(tree, parts, context) : parts;
    }

    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {
        sink.addParts(mergeTree(table).orElseThrow());
    }

    @Override
    public Set<Feature> features() {
        return Set.of(Feature.KEYS, Feature.SORTED_PARTS, Feature.INITIAL_ROWS, Feature.QUERY_SETTINGS);
    }

    @Override
    public EngineClause canonical(EngineClause given, QueryContext context) {
        EngineClause clause =
                context.settings().get(QuerySettings.OLD_MERGE_TREE_SYNTAX) ? withKeysFromArguments(given) : given;
        boolean unsorted = clause.orderBy() == null && clause.primaryKey() == null;
        if (unsorted && !clause.unreplicated().name().equals(DEFAULT_ENGINE)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, clause.name() + " needs ORDER BY, which says what rows are the same");
        }
        SettingsClause settings = clause.settings();
        Setting<Long> granularity = MergeTree.INDEX_GRANULARITY;
        if (!settings.values().containsKey(granularity.name())) {
            settings = settings.then(new SettingsClause(Map.of(
                    granularity.name(),
                    new Literal(BigInteger.valueOf(granularity.defaultValue()), SourcePosition.NOWHERE))));
        }
        Expression orderBy = unsorted
                ? FunctionCall.of("tuple", SourcePosition.NOWHERE)
                : clause.orderBy() == null ? clause.primaryKey() : clause.orderBy();
        return clause.withKeys(clause.primaryKey(), orderBy).withSettings(settings);
    }

    /** Translates the old {@code MergeTree(date, [sample,] key, granularity, ...)}. Any other clause stays as it is. */
    private static EngineClause withKeysFromArguments(EngineClause clause) {
        List<Expression> own = clause.unreplicated().arguments();
        int at = own.size() > 3 && own.get(3) instanceof Literal ? 3 : 2;
        if (clause.hasKeys() || own.size() <= at || !(own.get(at) instanceof Literal granularity)) {
            return clause;
        }
        return new EngineClause(
                clause.name(),
                Stream.concat(
                                clause.replicationArguments().stream(),
                                own.stream().skip(at + 1L))
                        .toList(),
                FunctionCall.of("toYYYYMM", own.get(0).place(), own.get(0)),
                null,
                own.get(at - 1),
                at == 3 ? own.get(1) : null,
                clause.ttl(),
                clause.settings().then(new SettingsClause(Map.of(MergeTree.INDEX_GRANULARITY.name(), granularity))));
    }

    @Override
    public void check(Table before, Table table, QueryContext context) {
        new MergeTreeChecks(mergeTree(table).orElseThrow(), context).checkAll();
    }

    /** Refuses a table that would keep an arbitrary value of a column, next to aggregated ones. */
    @Override
    public void checkNew(Table table, QueryContext context) {
        MergeTree tree = mergeTree(table).orElseThrow();
        if (tree.clause().name().equals(AGGREGATING) && !tree.settings().get(MergeTree.ALLOW_LOOSE_DIMENSIONS)) {
            FoldingRule.requireOnlyFolds(
                    new EngineArguments(tree.clause(), table.storedFields()), MergeTree.ALLOW_LOOSE_DIMENSIONS.name());
        }
    }

    @Override
    public Optional<String> missingSecrets(Table table, QueryContext context) {
        return DiskParameters.of(table)
                .filter(InlineDisks::lacksKeys)
                .map(unused ->
                        "%s lacks the keys of its disk, so its parts stay on the local disk. Give them with ALTER TABLE %<s MODIFY SETTING disk = disk(...)"
                                .formatted(table.name()));
    }

    @Override
    public List<String> pathAndReplica(Table table) {
        return table.isReplicated()
                ? table.engine().replicationArguments().stream()
                        .map(literal -> String.valueOf(((Literal) literal).value()))
                        .toList()
                : List.of();
    }
}
