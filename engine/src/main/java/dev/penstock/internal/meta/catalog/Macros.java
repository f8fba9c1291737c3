package dev.penstock.internal.meta.catalog;

import static dev.penstock.spi.ErrorCode.CLUSTER_DOESNT_EXIST;
import static dev.penstock.spi.ErrorCode.NO_ELEMENTS_IN_CONFIG;

import dev.penstock.PenstockException;
import dev.penstock.spi.Host;
import dev.penstock.spi.SqlQuoting;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The values of {@code {name}} in the settings and arguments of an engine. */
public record Macros(Map<String, String> values) {
    private static final Pattern MACRO = Pattern.compile("\\{([^{}]*)}");

    public static Macros of(Host.Profile host) {
        return new Macros(host.allMacros());
    }

    public static Macros of(Host.Profile host, Table table) {
        Map<String, String> values = new HashMap<>(host.allMacros());
        values.put("database", table.name().requireDatabase());
        // An inner table has another name on each node.
        values.put(
                "table",
                Table.isInner(table.name())
                        ? Table.INNER_PREFIX + table.placement().uuid()
                        : table.name().table());
        values.put("uuid", table.placement().uuid().toString());
        return new Macros(values);
    }

    /** Refuses the name of another cluster than the node's, after expanding its macros. A lone node takes any name. */
    public static void requireCluster(Host.Profile host, String given) {
        String name = of(host).expand("The cluster's name", given);
        if (!host.isLone() && !name.equals(host.cluster())) {
            throw new PenstockException(
                    CLUSTER_DOESNT_EXIST,
                    "There is no cluster " + SqlQuoting.name(name) + ". This node is in "
                            + SqlQuoting.name(host.cluster()));
        }
    }

    /** The subject is what an error calls the text. */
    public String expand(String subject, String text) {
        return MACRO.matcher(text).replaceAll(macro -> {
            String value = values.get(macro.group(1));
            if (value == null) {
                throw new PenstockException(
                        NO_ELEMENTS_IN_CONFIG,
                        "%s uses the macro %s, which is not among the macros in the server's config"
                                .formatted(subject, macro.group()));
            }
            return Matcher.quoteReplacement(value);
        });
    }
}
