package dev.penstock.internal.table.storage;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.SettingRegistry;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.function.DictionaryStructure;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.collapse.FirstRowRule;
import dev.penstock.internal.table.collapse.ReplacingRule;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.SqlQuoting;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** {@code Join(strictness, kind, key...)}: the right side of a JOIN, or a table that joinGet looks rows up in. */
public final class JoinStorage implements Storage {
    private static final SettingRegistry SETTINGS = new SettingRegistry();
    private static final Setting<Boolean> TAKES_LAST_ROW = SETTINGS.add(Setting.flag("join_any_take_last_row", false));
    private static final Setting<Boolean> USES_NULLS = SETTINGS.add(Setting.flag("join_use_nulls", false));

    static {
        SETTINGS.addIgnored("persistent");
        SETTINGS.addUnsupported(
                "disk",
                "max_rows_in_join",
                "max_bytes_in_join",
                "join_overflow_mode",
                "any_join_distinct_right_table_keys");
    }

    private record JoinClause(String strictness, String kind, List<String> key, Settings settings) {
        static JoinClause of(Table table) {
            List<String> names =
                    table.engine().arguments().stream().map(JoinClause::name).toList();
            if (names.size() < 3) {
                throw new PenstockException(
                        ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                        "Engine Join takes a strictness, a kind and the key's columns, as in Join(ANY, LEFT, id)");
            }
            return new JoinClause(
                    oneOf(names.get(0), List.of("ANY", "ALL", "SEMI", "ANTI")),
                    oneOf(names.get(1), List.of("LEFT", "INNER", "RIGHT", "FULL")),
                    names.stream().skip(2).distinct().toList(),
                    new Settings(SETTINGS).with(table.engine().settings().texts()));
        }

        private static String name(Expression argument) {
            if (argument instanceof Expression.Identifier name) {
                return name.dotted();
            }
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The arguments of Join must be names without quotes, as in Join(ANY, LEFT, id)");
        }

        private static String oneOf(String given, List<String> choices) {
            return choices.stream()
                    .filter(given::equalsIgnoreCase)
                    .findFirst()
                    .orElseThrow(() -> new PenstockException(
                            ErrorCode.BAD_ARGUMENTS,
                            "Engine Join takes one of " + String.join(", ", choices) + " in place of "
                                    + SqlQuoting.name(given)));
        }

        /** Empty where the join can give several of the table's rows for one key. */
        Optional<CollapseRule> rule() {
            if (strictness.equals("ALL") || kind.equals("RIGHT") || kind.equals("FULL")) {
                return Optional.empty();
            }
            return Optional.of(settings.get(TAKES_LAST_ROW) ? new ReplacingRule(null, null) : new FirstRowRule());
        }
    }

    @Override
    public List<String> engines() {
        return List.of("Join");
    }

    @Override
    public Optional<MergeTree> mergeTree(Table table) {
        JoinClause join = JoinClause.of(table);
        return Optional.of(JoinAndSetParts.of(table, join.key(), join.rule()));
    }

    @Override
    public TableInput read(Table table, boolean isFinal, QueryContext context) {
        return JoinAndSetParts.read(mergeTree(table).orElseThrow(), isFinal, context);
    }

    @Override
    public void write(Table table, Block block, RowSink sink, QueryContext context) {
        sink.addParts(mergeTree(table).orElseThrow());
    }

    @Override
    public Set<Feature> features() {
        return Set.of(Feature.INITIAL_ROWS, Feature.IMPLIED_FINAL);
    }

    @Override
    public void check(Table before, Table table, QueryContext context) {
        for (String name : JoinClause.of(table).key()) {
            if (!table.column(name).isStored()) {
                throw new PenstockException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The key " + SqlQuoting.name(name) + " of a Join table must be a stored column");
            }
        }
    }

    @Override
    public Optional<DictionaryStructure> joinStructure(Table table) {
        JoinClause join = JoinClause.of(table);
        if (!join.strictness().equals("ANY") || !join.kind().equals("LEFT")) {
            throw new PenstockException(
                    ErrorCode.INCOMPATIBLE_TYPE_OF_JOIN,
                    "joinGet needs a table of the engine Join(ANY, LEFT, ...), which " + table.name() + " is not");
        }
        Stream<Field> attributes = table.storedFields().stream()
                .filter(field -> !join.key().contains(field.name()))
                .map(field -> join.settings().get(USES_NULLS) && !field.type().isContainer()
                        ? new Field(field.name(), field.type().nullable())
                        : field);
        List<Field> fields = Stream.concat(
                        join.key().stream().map(name -> table.column(name).field()), attributes)
                .toList();
        return Optional.of(new DictionaryStructure(
                fields, join.key().size(), DictionaryStructure.Matching.JOIN_KEY, Optional.empty()));
    }
}
