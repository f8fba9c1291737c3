package dev.penstock.internal.base.setting;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/**
 * A setting as ClickHouse describes it, whether or not Penstock follows it. Drivers look these up.
 *
 * @param changesResults false if the setting can be ignored, as one that only tunes ClickHouse can
 */
public record ClickHouseSetting(String name, String type, boolean changesResults, String defaultValue) {
    public static final Map<String, ClickHouseSetting> OF_QUERIES = read("clickhouse-settings.properties");
    public static final Map<String, ClickHouseSetting> OF_MERGE_TREES =
            read("clickhouse-merge-tree-settings.properties");

    public static boolean isQueryFlag(String name) {
        ClickHouseSetting setting = OF_QUERIES.get(name);
        return setting != null && setting.type.equals("Bool");
    }

    /** Some names, such as {@code min_compress_block_size}, are settings of both queries and tables. */
    public static boolean isOnlyOfQueries(String name) {
        return OF_QUERIES.containsKey(name) && !OF_MERGE_TREES.containsKey(name);
    }

    /** A value as ClickHouse shows it, which spells a Bool as a number. */
    public String spell(String text) {
        if (type.contains("Int")) {
            return Setting.wholeNumber(text).map(BigInteger::toString).orElse(text);
        }
        if (!type.equals("Bool")) {
            return text;
        }
        return text.equalsIgnoreCase("true") ? "1" : text.equalsIgnoreCase("false") ? "0" : text;
    }

    private static Map<String, ClickHouseSetting> read(String resource) {
        Properties lines = new Properties();
        try (InputStream file = requireNonNull(ClickHouseSetting.class.getResourceAsStream(resource))) {
            lines.load(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, ClickHouseSetting> settings = new HashMap<>();
        for (String name : lines.stringPropertyNames()) {
            String[] words = lines.getProperty(name).split(" ", 3);
            settings.put(
                    name,
                    new ClickHouseSetting(name, words[0], words[1].equals("result"), words.length > 2 ? words[2] : ""));
        }
        return Map.copyOf(settings);
    }
}
