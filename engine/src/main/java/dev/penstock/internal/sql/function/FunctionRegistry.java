package dev.penstock.internal.sql.function;

import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.spi.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.penstock.spi.ErrorCode.UNKNOWN_FUNCTION;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.type.Type;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** Looks up functions by name, and chooses the overload that fits the argument types. */
public final class FunctionRegistry {
    private final Map<String, List<FunctionDefinition>> exact = new HashMap<>();
    private final Map<String, List<FunctionDefinition>> anyCase = new HashMap<>();

    private final List<FunctionDefinition> allRows;

    public FunctionRegistry(List<FunctionDefinition> rows) {
        allRows = List.copyOf(rows);
        for (FunctionDefinition row : rows) {
            for (String name : row.names()) {
                exact.computeIfAbsent(name, unused -> new ArrayList<>()).add(row);
                if (row.has(FunctionDefinition.Option.ANY_CASE)) {
                    anyCase.put(name.toLowerCase(Locale.ROOT), exact.get(name));
                }
            }
        }
    }

    public List<FunctionDefinition> rows() {
        return allRows;
    }

    /** The overloads of a name, or none. */
    public List<FunctionDefinition> find(String name) {
        return exact.getOrDefault(name, anyCase.getOrDefault(name.toLowerCase(Locale.ROOT), List.of()));
    }

    /** What the overload for arguments of these bare types declares. */
    public Optional<Monotonicity> monotonicity(String name, List<Type> types) {
        return find(name).stream()
                .filter(row -> row.signature().accepts(types))
                .findFirst()
                .map(FunctionDefinition::monotonicity);
    }

    /** The overload that takes arguments of these types, which have no wrappers. */
    FunctionDefinition choose(String name, List<Type> types) {
        List<FunctionDefinition> rows = find(name);
        if (rows.isEmpty()) {
            throw new PenstockException(
                    UNKNOWN_FUNCTION,
                    "Function " + SqlQuoting.name(name) + " does not exist or is not supported"
                            + Suggestions.hint(name, exact.keySet()));
        }
        return rows.stream()
                .filter(row -> row.signature().accepts(types))
                .findFirst()
                .orElseThrow(() -> {
                    boolean countFits =
                            rows.stream().anyMatch(row -> row.signature().takes(types.size()));
                    return new PenstockException(
                            countFits ? ILLEGAL_TYPE_OF_ARGUMENT : NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                            "Function %s takes %s, not (%s)"
                                    .formatted(
                                            name,
                                            rows.stream()
                                                    .map(row -> row.signature().toString())
                                                    .collect(joining(" or ")),
                                            types.stream().map(Type::toString).collect(joining(", "))));
                });
    }
}
