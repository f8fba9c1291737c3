package dev.penstock.internal.base.setting;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** A query setting as ClickHouse describes it, whether or not Penstock follows it. Drivers look these up. */
public record ClickHouseSetting(String name, String type, String defaultValue) {
    public static final Map<String, ClickHouseSetting> BY_NAME = read();

    /** A value as ClickHouse shows it, which spells a Bool as a number. */
    public String spell(String text) {
        if (!type.equals("Bool")) {
            return text;
        }
        return text.equalsIgnoreCase("true") ? "1" : text.equalsIgnoreCase("false") ? "0" : text;
    }

    private static Map<String, ClickHouseSetting> read() {
        Properties lines = new Properties();
        try (InputStream file =
                requireNonNull(ClickHouseSetting.class.getResourceAsStream("clickhouse-settings.properties"))) {
            lines.load(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, ClickHouseSetting> settings = new HashMap<>();
        for (String name : lines.stringPropertyNames()) {
            String[] words = lines.getProperty(name).split(" ", 2);
            settings.put(name, new ClickHouseSetting(name, words[0], words.length > 1 ? words[1] : ""));
        }
        return Map.copyOf(settings);
    }
}
