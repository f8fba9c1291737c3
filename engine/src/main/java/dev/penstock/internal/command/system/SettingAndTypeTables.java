package dev.penstock.internal.command.system;

import dev.penstock.internal.base.access.ProfileElement;
import dev.penstock.internal.base.setting.ClickHouseSetting;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.SettingRegistry;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.parse.TypeNames;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.SystemTable;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The system tables by which drivers learn the settings, the types and the table functions that there are. */
final class SettingAndTypeTables {
    /** A setting that Penstock declares, or that ClickHouse has, or both. */
    private record SettingRow(
            ClickHouseSetting described,
            @Nullable Setting<?> own,
            SettingRegistry table,
            Settings settings,
            Optional<ProfileElement> constraint) {
        String name() {
            return described.name();
        }

        boolean isChanged() {
            return settings.texts().containsKey(name());
        }

        String value() {
            String written = settings.texts().get(name());
            if (written == null) {
                return defaultValue();
            }
            return FormatSettings.REGISTRY_URL.equals(own)
                    ? SecretMasking.withoutCredentials(written)
                    : described.spell(written);
        }

        /** A setting that has no effect has no default of its own. */
        String defaultValue() {
            String value = own == null ? "" : spelled(own.defaultValue());
            return value.isEmpty() ? described.defaultValue() : value;
        }

        /** Drivers leave a read-only setting out of their requests. */
        boolean isReadOnly() {
            ProfileElement.Writability writability =
                    constraint.map(ProfileElement::writability).orElse(null);
            return writability == ProfileElement.Writability.CONST
                    || (settings.get(QuerySettings.READ_ONLY) == 1
                            && writability != ProfileElement.Writability.CHANGEABLE_IN_READONLY)
                    || !table.canChange(name());
        }
    }

    private SettingAndTypeTables() {}

    static List<SystemTable> all() {
        return List.of(
                settings("settings", QuerySettings.TABLE, session -> session),
                settings("merge_tree_settings", MergeTree.SETTINGS, session -> new Settings(MergeTree.SETTINGS)),
                types(),
                new SystemTable.Builder<String>()
                        .text("name", name -> name)
                        .build("table_functions", snapshot -> Analyzer.TABLE_FUNCTIONS.stream()));
    }

    private static SystemTable settings(String name, SettingRegistry table, UnaryOperator<Settings> shown) {
        return new SystemTable.Builder<SettingRow>()
                .text("name", SettingRow::name)
                .text("value", SettingRow::value)
                .column("changed", "UInt8", SettingRow::isChanged)
                .text("description", row -> "")
                .column(
                        "min",
                        "Nullable(String)",
                        row -> row.constraint().map(ProfileElement::min).orElse(null))
                .column(
                        "max",
                        "Nullable(String)",
                        row -> row.constraint().map(ProfileElement::max).orElse(null))
                .column("readonly", "UInt8", SettingRow::isReadOnly)
                .text("type", row -> row.described().type())
                .text("default", SettingRow::defaultValue)
                .buildFor(
                        name,
                        reading -> settingRows(
                                table,
                                shown.apply(reading.settings()),
                                table.equals(QuerySettings.TABLE) ? reading.user() : Principal.SERVER));
    }

    private static Stream<SettingRow> settingRows(SettingRegistry table, Settings settings, Principal user) {
        Map<String, Setting<?>> declared = table.declared();
        Map<String, ClickHouseSetting> all = new TreeMap<>(table.known());
        declared.forEach((name, setting) ->
                all.putIfAbsent(name, new ClickHouseSetting(name, typeOf(setting.defaultValue()), true, "")));
        return all.values().stream()
                .map(described -> new SettingRow(
                        described,
                        declared.get(described.name()),
                        table,
                        settings,
                        user.profile().element(described.name())));
    }

    private static String typeOf(Object value) {
        return value instanceof Boolean
                ? "Bool"
                : value instanceof Long
                        ? "Int64"
                        : value instanceof Duration ? "Seconds" : value instanceof Double ? "Float" : "String";
    }

    private static SystemTable types() {
        return new SystemTable.Builder<TypeNames.Family>()
                .text("name", TypeNames.Family::name)
                .column("case_insensitive", "UInt8", TypeNames.Family::inAnyCase)
                .text("alias_to", TypeNames.Family::aliasOf)
                .build("data_type_families", snapshot -> TypeNames.families().stream());
    }

    private static String spelled(Object value) {
        if (value instanceof Boolean truth) {
            return truth ? "1" : "0";
        }
        if (value instanceof Duration duration) {
            return spelled(duration.toMillis() / 1000.0);
        }
        return value instanceof Double number
                ? BigDecimal.valueOf(number).stripTrailingZeros().toPlainString()
                : value.toString();
    }
}
