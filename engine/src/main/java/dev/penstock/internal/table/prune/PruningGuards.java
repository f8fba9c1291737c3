package dev.penstock.internal.table.prune;

import static dev.penstock.spi.ErrorCode.INDEX_NOT_USED;
import static dev.penstock.spi.ErrorCode.TOO_MANY_PARTITIONS;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.LimitSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.index.PruningExpressions;
import dev.penstock.internal.table.index.TableIndex;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Set;

/** The settings that fail a query which pruning does not narrow, such as {@code force_primary_key}. */
public record PruningGuards(Table table, ScanCondition condition, QueryContext context) {
    /** As in ClickHouse, only a MergeTree table is checked. */
    public void check(List<RowGroups> kept) {
        if (!context.storages().has(table, Storage.Feature.SORTED_PARTS) || condition.equals(ScanCondition.NEVER)) {
            return;
        }
        requireKey(LimitSettings.FORCE_PRIMARY_KEY, "primary", table.engine().primaryKeyElements());
        if (!table.engine().partitionKey().isEmpty()) {
            requireKey(
                    LimitSettings.FORCE_PARTITION_KEY,
                    "partition",
                    table.engine().partitionKey());
        }
        Splitter.on(',')
                .trimResults(CharMatcher.anyOf(" `\"'"))
                .omitEmptyStrings()
                .split(context.settings().get(LimitSettings.FORCE_SKIP_INDEXES))
                .forEach(this::requireIndex);
        long most = context.settings().get(LimitSettings.PARTITIONS_TO_READ);
        if (most > 0
                && kept.stream()
                                .map(groups -> groups.part().partition())
                                .distinct()
                                .count()
                        > most) {
            throw new PenstockException(
                    TOO_MANY_PARTITIONS,
                    "The query reads more partitions of %s than max_partitions_to_read, which is %d. Narrow it, or raise the limit"
                            .formatted(table.name(), most));
        }
    }

    private void requireKey(Setting<Boolean> guard, String kind, List<Expression> key) {
        if (!context.settings().get(guard)) {
            return;
        }
        Set<String> columns = PruningExpressions.columnsOf(key, table, context);
        if (condition.mayHold(test -> !test.subject().columns().allMatch(columns::contains))) {
            throw unused("The %s key (%s)".formatted(kind, ExpressionPrinter.oneLine(key)), guard);
        }
    }

    private void requireIndex(String name) {
        boolean isUsed = context.settings().get(QuerySettings.USE_SKIP_INDEXES)
                && TableIndex.allOf(table, context).stream()
                        .filter(index -> index.declaration()
                                .filter(declared -> declared.name().equals(name))
                                .isPresent())
                        .anyMatch(index -> PartPruner.search(index, condition, new RangeConditionEvaluator())
                                .isUseful());
        if (!isUsed) {
            throw unused("Index " + SqlQuoting.name(name), LimitSettings.FORCE_SKIP_INDEXES);
        }
    }

    private PenstockException unused(String subject, Setting<?> guard) {
        return new PenstockException(
                INDEX_NOT_USED,
                "%s of %s is not used, and %s requires it. Add a filter that pruning understands, or unset the setting"
                        .formatted(subject, table.name(), guard.name()));
    }
}
