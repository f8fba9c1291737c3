package dev.penstock.internal.system;

import dev.penstock.internal.node.SystemTable;
import dev.penstock.internal.parse.TypeNames;
import dev.penstock.internal.print.Secrets;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.setting.QuerySettings;
import dev.penstock.internal.setting.Setting;
import dev.penstock.internal.setting.Settings;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;

/** The system tables by which drivers learn the settings and the types that there are. */
final class DialectTables {
    private record SettingRow(Setting<?> setting, Settings settings) {
        String value() {
            String written = settings.texts().get(setting.name());
            if (written == null || setting.type() == Boolean.class) {
                return spelled(settings.get(setting));
            }
            return setting.equals(FormatSettings.REGISTRY_URL) ? Secrets.withoutCredentials(written) : written;
        }

        String type() {
            Object value = setting.defaultValue();
            return value instanceof Boolean
                    ? "Bool"
                    : value instanceof Long
                            ? "Int64"
                            : value instanceof Duration ? "Seconds" : value instanceof Double ? "Float" : "String";
        }
    }

    private DialectTables() {}

    static List<SystemTable> all() {
        return List.of(settings(), types());
    }

    private static SystemTable settings() {
        return new SystemTable.Builder<SettingRow>()
                .text("name", row -> row.setting().name())
                .text("value", SettingRow::value)
                .column("changed", "UInt8", row -> row.settings().isGiven(row.setting()))
                .text("description", row -> "")
                .column("readonly", "UInt8", row -> row.settings().get(QuerySettings.READ_ONLY) == 1)
                .text("type", SettingRow::type)
                .text("default", row -> spelled(row.setting().defaultValue()))
                .build(
                        "settings",
                        (snapshot, settings) ->
                                QuerySettings.TABLE.all().stream().map(setting -> new SettingRow(setting, settings)));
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
