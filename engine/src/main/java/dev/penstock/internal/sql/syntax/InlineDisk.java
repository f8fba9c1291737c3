package dev.penstock.internal.sql.syntax;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The value of {@code SETTINGS disk = disk(name = value, ...)}, which stands in that setting's literal.
 *
 * @param parameters in the order written. Each value is a literal or a bare word
 */
public record InlineDisk(Map<String, Expression> parameters) {
    /** The name of the setting, and of the function. */
    public static final String SETTING = "disk";

    public InlineDisk {
        parameters = Collections.unmodifiableMap(new LinkedHashMap<>(parameters));
    }

    public static Optional<InlineDisk> in(SettingsClause settings) {
        Expression.Literal literal = settings.values().get(SETTING);
        return literal != null && literal.value() instanceof InlineDisk disk ? Optional.of(disk) : Optional.empty();
    }

    public Map<String, String> texts() {
        Map<String, String> texts = new LinkedHashMap<>();
        parameters.forEach((name, value) -> texts.put(
                name,
                value instanceof Expression.Literal literal
                        ? String.valueOf(literal.value())
                        : ((Expression.Identifier) value).dotted()));
        return texts;
    }

    /** Without the values, which may be secret. */
    @Override
    public String toString() {
        return "disk(...)";
    }
}
