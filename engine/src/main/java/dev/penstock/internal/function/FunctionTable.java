package dev.penstock.internal.function;

import static dev.penstock.internal.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.penstock.internal.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.penstock.internal.error.ErrorCode.UNKNOWN_FUNCTION;
import static java.util.stream.Collectors.joining;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.error.Suggestions;
import dev.penstock.internal.type.Quoting;
import dev.penstock.internal.type.Type;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Looks up functions by name, and chooses the overload that fits the argument types. */
public final class FunctionTable {
    private final Map<String, List<FunctionRow>> exact = new HashMap<>();
    private final Map<String, List<FunctionRow>> anyCase = new HashMap<>();

    private final List<FunctionRow> allRows;

    public FunctionTable(List<FunctionRow> rows) {
        allRows = List.copyOf(rows);
        for (FunctionRow row : rows) {
            for (String name : row.names()) {
                exact.computeIfAbsent(name, unused -> new ArrayList<>()).add(row);
                if (row.has(FunctionRow.Option.ANY_CASE)) {
                    anyCase.put(name.toLowerCase(Locale.ROOT), exact.get(name));
                }
            }
        }
    }

    public List<FunctionRow> rows() {
        return allRows;
    }

    /** The overloads of a name, or none. */
    public List<FunctionRow> find(String name) {
        return exact.getOrDefault(name, anyCase.getOrDefault(name.toLowerCase(Locale.ROOT), List.of()));
    }

    /** The overload that takes arguments of these types, which have no wrappers. */
    FunctionRow choose(String name, List<Type> types) {
        List<FunctionRow> rows = find(name);
        if (rows.isEmpty()) {
            throw new PenstockException(
                    UNKNOWN_FUNCTION,
                    "Function " + Quoting.name(name) + " does not exist or is not supported"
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
