package dev.penstock.internal.command.system;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.sql.function.FunctionDefinition;
import dev.penstock.internal.sql.function.FunctionDefinition.Option;
import dev.penstock.internal.sql.function.library.BuiltInFunctions;
import dev.penstock.internal.table.query.SystemTable;
import dev.penstock.spi.SqlQuoting;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** {@code system.functions}: a row for each name in the function table, with its overloads. */
final class FunctionsTable {
    /** A function of CREATE FUNCTION has its statement, and no overloads. */
    private record Named(String name, String family, List<FunctionDefinition> overloads, String statement) {
        boolean has(Option option) {
            return !overloads.isEmpty() && overloads.get(0).has(option);
        }

        String aliasOf() {
            return overloads.isEmpty() || overloads.get(0).name().equals(name)
                    ? ""
                    : overloads.get(0).name();
        }

        String syntax() {
            return overloads.stream().map(this::syntax).distinct().collect(joining(" or "));
        }

        private String syntax(FunctionDefinition row) {
            String arguments = row.signature().toString();
            return name + (row.has(Option.HIGHER_ORDER) ? "([lambda], " + arguments.substring(1) : arguments);
        }
    }

    private FunctionsTable() {}

    static SystemTable table() {
        return new SystemTable.Builder<Named>()
                .text("name", Named::name)
                .column("is_aggregate", "UInt8", named -> named.has(Option.AGGREGATE))
                .column("case_insensitive", "UInt8", named -> named.has(Option.ANY_CASE))
                .text("alias_to", Named::aliasOf)
                .text("create_query", Named::statement)
                .text("origin", named -> named.statement().isEmpty() ? "System" : "SQLUserDefined")
                // Drivers select these by name. ClickHouse fills them from its manual.
                .text("description", named -> "")
                .text("syntax", Named::syntax)
                .text("arguments", named -> "")
                .text("returned_value", named -> "")
                .text("examples", named -> "")
                .text("categories", Named::family)
                .build(
                        "functions",
                        snapshot -> Stream.concat(
                                all(),
                                snapshot.functions().entrySet().stream()
                                        .map(function -> created(function.getKey(), function.getValue()))));
    }

    /** The statement has the lambda without its outer parentheses. */
    private static Named created(String name, String lambda) {
        return new Named(
                name,
                "",
                List.of(),
                "CREATE FUNCTION " + SqlQuoting.name(name) + " AS " + lambda.substring(1, lambda.length() - 1));
    }

    /** A name that several families have is listed under the first. */
    private static Stream<Named> all() {
        Set<String> seen = new HashSet<>();
        return BuiltInFunctions.FAMILIES.stream()
                .flatMap(family -> family.rows().stream()
                        .flatMap(row -> row.names().stream())
                        .filter(seen::add)
                        .map(name -> new Named(name, family.title(), BuiltInFunctions.TABLE.find(name), "")));
    }
}
