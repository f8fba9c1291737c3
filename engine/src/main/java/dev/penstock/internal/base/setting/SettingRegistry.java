package dev.penstock.internal.base.setting;

import static dev.penstock.spi.ErrorCode.UNKNOWN_SETTING;

import com.google.common.collect.Sets;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.spi.SqlQuoting;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The settings that one scope accepts, such as a query or a Kafka table. A class declares its settings by adding them
 * to its table.
 */
public final class SettingRegistry {
    private final Map<String, Setting<?>> settings = new HashMap<>();
    private final Set<String> unsupported = new HashSet<>();
    private final Set<String> families = new HashSet<>();
    private final Map<String, ClickHouseSetting> known = new HashMap<>();

    /** Starts with everything that other tables accept. */
    public SettingRegistry(SettingRegistry... included) {
        for (SettingRegistry table : included) {
            settings.putAll(table.settings);
            unsupported.addAll(table.unsupported);
            known.putAll(table.known);
        }
    }

    public <T> Setting<T> add(Setting<T> setting) {
        settings.put(setting.name(), setting);
        return setting;
    }

    /** Accepts ClickHouse settings that tune its internals and cannot change a result. */
    public void addIgnored(String... names) {
        Arrays.stream(names).forEach(name -> add(Setting.text(name, "")));
    }

    /** Refuses ClickHouse settings by name, rather than calling them unknown. */
    public void addUnsupported(String... names) {
        unsupported.addAll(List.of(names));
    }

    /** Accepts any text for any name that starts with one of the prefixes and is not declared itself. */
    public void addPrefixes(String... prefixes) {
        families.addAll(List.of(prefixes));
    }

    /** Accepts a ClickHouse setting only with the values that ask for what always happens here. */
    void addFixed(String name, String... values) {
        add(fixed(name, values));
    }

    private static Setting<String> fixed(String name, String... values) {
        return new Setting<>(name, String.class, values[0], text -> {
            String value = text.equalsIgnoreCase("true") ? "1" : text.equalsIgnoreCase("false") ? "0" : text;
            if (!List.of(values).contains(value)) {
                throw PenstockException.unsupported("Setting " + name + " other than " + SqlQuoting.string(values[0]));
            }
            return value;
        });
    }

    /**
     * Accepts those of ClickHouse's settings that are neither declared nor unsupported. One that changes results must
     * have its default value, and the others are ignored.
     */
    public void addKnown(Map<String, ClickHouseSetting> byName) {
        known.putAll(byName);
    }

    /** ClickHouse's description of the settings that it has in this scope, by name. */
    public Map<String, ClickHouseSetting> known() {
        return Map.copyOf(known);
    }

    /** Whether a setting may take another value than ClickHouse's default. */
    public boolean canChange(String name) {
        ClickHouseSetting other = known.get(name);
        return !unsupported.contains(name) && (declares(name) || (other != null && !other.changesResults()));
    }

    /** Whether the name is a setting at all, even one that is refused. */
    public boolean knows(String name) {
        return declares(name)
                || known.containsKey(name)
                || unsupported.contains(name)
                || families.stream().anyMatch(name::startsWith);
    }

    boolean declares(String name) {
        return settings.containsKey(name);
    }

    /** Those that are declared, by name. */
    public Map<String, Setting<?>> declared() {
        return Map.copyOf(settings);
    }

    /** Refuses a name that no setting has. */
    public void requireKnown(String name) {
        Setting<?> unused = named(name);
    }

    Setting<?> named(String name) {
        if (unsupported.contains(name)) {
            throw PenstockException.unsupported("Setting " + name);
        }
        Setting<?> setting = settings.get(name);
        ClickHouseSetting other = known.get(name);
        if (setting == null && other != null) {
            return other.changesResults() ? fixed(name, other.defaultValue()) : Setting.text(name, "");
        }
        if (setting == null && families.stream().anyMatch(name::startsWith)) {
            return Setting.text(name, "");
        }
        if (setting == null) {
            throw new PenstockException(
                    UNKNOWN_SETTING,
                    "Setting " + SqlQuoting.name(name) + " is unknown or not supported"
                            + Suggestions.hint(name, Sets.union(settings.keySet(), known.keySet())));
        }
        return setting;
    }
}
