package dev.penstock.internal.base.setting;

import com.google.common.collect.Maps;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Values for the settings of a {@link SettingRegistry}. Immutable. */
public final class Settings {
    private final SettingRegistry table;
    private final Map<String, Object> values;
    private final Map<String, String> texts;

    public Settings(SettingRegistry table) {
        this(table, Map.of(), Map.of());
    }

    private Settings(SettingRegistry table, Map<String, Object> values, Map<String, String> texts) {
        this.texts = texts;
        this.table = table;
        this.values = values;
    }

    public <T> T get(Setting<T> setting) {
        return setting.type().cast(values.getOrDefault(setting.name(), setting.defaultValue()));
    }

    public boolean isGiven(Setting<?> setting) {
        return values.containsKey(setting.name());
    }

    /** The given settings whose names start with a prefix, by the rest of their names. */
    Map<String, String> givenWithPrefix(String prefix) {
        return values.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(prefix))
                .collect(Collectors.toMap(
                        entry -> entry.getKey().substring(prefix.length()),
                        entry -> entry.getValue().toString()));
    }

    /** These settings with some changed. An unknown name or a bad value is refused. */
    public Settings with(Map<String, String> changes) {
        if (changes.isEmpty()) {
            return this;
        }
        Map<String, Object> changed = new HashMap<>(values);
        changes.forEach((name, text) -> changed.put(name, table.named(name).parse(text)));
        Map<String, String> written = new HashMap<>(texts);
        written.putAll(changes);
        return new Settings(table, changed, written);
    }

    /** These settings with some back at their defaults. */
    public Settings without(Set<String> names) {
        if (Collections.disjoint(names, values.keySet())) {
            return this;
        }
        return new Settings(
                table,
                Map.copyOf(Maps.filterKeys(values, name -> !names.contains(name))),
                Map.copyOf(Maps.filterKeys(texts, name -> !names.contains(name))));
    }

    /** Fills in the settings that are not given here from those of another scope, as far as this scope accepts them. */
    public Settings withFallback(Settings weaker) {
        return with(Maps.filterKeys(weaker.texts, name -> table.declares(name) && !values.containsKey(name)));
    }

    /** The given settings, as they were written. */
    public Map<String, String> texts() {
        return Map.copyOf(texts);
    }
}
