package dev.penstock.internal.table.storage;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.setting.SettingRegistry;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.table.collapse.FirstRowRule;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.RowSink;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.spi.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** {@code Set}, which keeps each distinct row once, for the right side of IN. */
public final class SetStorage implements Storage {
    private static final SettingRegistry SETTINGS = new SettingRegistry();

    static {
        SETTINGS.addIgnored("persistent");
        SETTINGS.addUnsupported("disk");
    }

    @Override
    public List<String> engines() {
        return List.of("Set");
    }

    @Override
    public Optional<MergeTree> mergeTree(Table table) {
        return Optional.of(JoinAndSetParts.of(
                table, table.storedFields().stream().map(Field::name).toList(), Optional.of(new FirstRowRule())));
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
        if (!table.engine().arguments().isEmpty()) {
            throw new PenstockException(ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Engine Set takes no arguments");
        }
        new Settings(SETTINGS).with(table.engine().settings().texts());
    }
}
