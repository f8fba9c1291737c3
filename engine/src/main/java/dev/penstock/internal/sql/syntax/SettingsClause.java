package dev.penstock.internal.sql.syntax;

import com.google.common.collect.Maps;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.setting.Settings;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;

/** {@code name = value} pairs, in the order written. */
public record SettingsClause(Map<String, Expression.Literal> values) {
    public static final SettingsClause NONE = new SettingsClause(Map.of());

    public SettingsClause {
        values = Collections.unmodifiableMap(new LinkedHashMap<>(values));
    }

    public static SettingsClause of(Setting<Boolean> flag, boolean value) {
        return new SettingsClause(Map.of(flag.name(), new Expression.Literal(value, SourcePosition.NOWHERE)));
    }

    public boolean isEmpty() {
        return values.isEmpty();
    }

    /** These values, and then the later ones, which win. */
    public SettingsClause then(SettingsClause later) {
        Map<String, Expression.Literal> both = new LinkedHashMap<>(values);
        both.putAll(later.values);
        return new SettingsClause(both);
    }

    public SettingsClause filter(Predicate<String> keepsName) {
        return new SettingsClause(Maps.filterKeys(values, keepsName::test));
    }

    /** The values as {@link Settings} takes them. */
    public Map<String, String> texts() {
        Map<String, String> texts = new LinkedHashMap<>();
        values.forEach((name, literal) -> texts.put(name, String.valueOf(literal.value())));
        return texts;
    }

    /** Without the values, which may be secret. */
    @Override
    public String toString() {
        return "SETTINGS " + values.keySet();
    }
}
