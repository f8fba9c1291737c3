package dev.penstock.spi;

import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Writes names and strings so that ClickHouse's SQL reads them back unchanged. */
public final class SqlQuoting {
    private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final Set<String> RESERVED = Set.of(
            "all",
            "case",
            "distinct",
            "false",
            "from",
            "inf",
            "infinity",
            "interval",
            "nan",
            "not",
            "null",
            "select",
            "table",
            "true",
            "values",
            "with");

    private SqlQuoting() {}

    public static String string(String text) {
        return quote(text, '\'');
    }

    /** In backquotes only where it needs them. */
    public static String name(String name) {
        boolean plain = PLAIN_NAME.matcher(name).matches() && !RESERVED.contains(name.toLowerCase(Locale.ROOT));
        return plain ? name : backquoted(name);
    }

    public static String backquoted(String name) {
        return quote(name, '`');
    }

    private static String quote(String text, char quote) {
        StringBuilder quoted = new StringBuilder().append(quote);
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            int control = "\\\b\f\n\r\t\0".indexOf(character);
            if (control >= 0) {
                quoted.append('\\').append("\\bfnrt0".charAt(control));
            } else if (character == quote) {
                quoted.append('\\').append(quote);
            } else {
                quoted.append(character);
            }
        }
        return quoted.append(quote).toString();
    }
}
