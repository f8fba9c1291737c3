package dev.penstock.internal.command.protocol;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.table.access.SystemTableRule;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.BlockChannel;
import dev.penstock.spi.SqlQuoting;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What a client of the native protocol is told before it sends the data of an INSERT.
 *
 * @param wanted the columns that the data must have
 * @param table the columns that the client is told of, which include all that the defaults read
 */
public record NativeInsertColumns(List<ColumnDeclaration> wanted, List<ColumnDeclaration> table) {
    /** Of a table's columns that the user may not see, it tells only those that the defaults of the wanted ones read. */
    public static NativeInsertColumns of(List<ColumnDeclaration> wanted, Table table, QueryContext context) {
        if (SystemTableRule.showsColumns(context.access().holder(), table.name())) {
            return new NativeInsertColumns(wanted, table.columns());
        }
        Set<String> needed = new HashSet<>();
        wanted.forEach(column -> addWithSources(column.name(), table, needed));
        return new NativeInsertColumns(
                wanted,
                table.columns().stream()
                        .filter(column -> needed.contains(column.name()))
                        .toList());
    }

    private static void addWithSources(String name, Table table, Set<String> names) {
        table.columns().stream()
                .filter(column -> column.name().equals(name) && names.add(name))
                .flatMap(column -> Stream.ofNullable(column.computed()))
                .flatMap(computed -> identifiers(computed.expression()))
                .forEach(source -> addWithSources(source, table, names));
    }

    /** A dotted name is that of a column, or starts with one. */
    private static Stream<String> identifiers(Expression expression) {
        return expression instanceof Expression.Identifier name
                ? Stream.of(name.dotted(), name.parts().get(0))
                : expression.children().stream().flatMap(NativeInsertColumns::identifiers);
    }

    /** Returns the data, in the format Native. */
    public InputStream requestData(BlockChannel client, QueryContext context) throws IOException {
        List<Field> fields = wanted.stream().map(ColumnDeclaration::field).toList();
        // Blocks cannot say that a row omits a field, so a client that reads JSON or CSV must compute the default
        // itself.
        boolean hasDefaults = wanted.stream().anyMatch(column -> column.computed() != null)
                && context.settings().get(FormatSettings.DEFAULTS_FOR_OMITTED_FIELDS);
        return client.requestData(
                new BlockEncoder(client, fields, context.settings(), context.schemas()).header(),
                hasDefaults ? Optional.of(describeTable()) : Optional.empty());
    }

    private String describeTable() {
        return table.stream()
                .map(column -> SqlQuoting.backquoted(column.name()) + " "
                        + escaped(LegacyLayouts.shown(column.field().type().toString()))
                        + (column.computed() == null
                                ? ""
                                : "\t" + DefinitionPrinter.role(column) + "\t"
                                        + escaped(DefinitionPrinter.expression(column)))
                        + "\n")
                .collect(joining("", "columns format version: 1\n" + table.size() + " columns:\n", ""));
    }

    private static String escaped(String text) {
        String quoted = SqlQuoting.string(text);
        return quoted.substring(1, quoted.length() - 1);
    }
}
