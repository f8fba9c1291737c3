package dev.penstock.internal.command.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.parse.Lexer;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.parse.Token;
import dev.penstock.internal.sql.print.ColumnNames;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.print.PrintStyle;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.table.storage.TableArguments;
import dev.penstock.spi.SqlQuoting;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives definitions the database's new name, wherever they spell out the old one. */
final class DatabaseRename {
    private final String from;
    private final String to;
    private final Set<String> tables;

    DatabaseRename(BackupManifest inventory, String to) {
        this.from = inventory.database();
        this.to = to;
        this.tables = inventory.definitions().map(table -> table.name().table()).collect(Collectors.toSet());
    }

    Definition of(Table table) {
        if (from.equals(to)) {
            return table.definition();
        }
        String text = renamed(DefinitionPrinter.print(table.name(), table.definition(), PrintStyle.ONE_LINE));
        Definition definition = ((Statement.Create) Parser.statement(text).statement()).definition();
        if (definition instanceof Definition.DictionaryDefinition dictionary) {
            return dictionary.mapSource((name, value) -> switch (name) {
                case "DB", "DATABASE" -> value.equals(from) ? to : value;
                case "QUERY", "WHERE", "INVALIDATE_QUERY" -> renamed(value);
                default -> value;
            });
        }
        if (definition instanceof Definition.TableDefinition stored) {
            return stored.withEngine(TableArguments.inDatabase(stored.engine(), from, to));
        }
        if (definition instanceof Definition.ViewDefinition view) {
            return view.withQuery(view.columns(), keepingNames(table.query().orElseThrow(), view.query()));
        }
        return definition instanceof Definition.PlainViewDefinition view
                ? new Definition.PlainViewDefinition(
                        view.columns(),
                        keepingNames(table.query().orElseThrow(), view.query()),
                        view.comment(),
                        view.security())
                : definition;
    }

    /** A column without an alias is named by its expression, which may have changed. */
    private static Query keepingNames(Query before, Query after) {
        if (after instanceof Query.SetOperation operation) {
            List<Query> branches = new ArrayList<>(operation.branches());
            branches.set(0, keepingNames(before, branches.get(0)));
            return new Query.SetOperation(operation.operator(), operation.distinct(), branches);
        }
        Query.Select select = (Query.Select) after;
        ColumnNames names = new ColumnNames(name -> Iterables.getLast(name.parts()));
        List<Expression> items = new ArrayList<>(select.items());
        for (int i = 0; i < items.size(); i++) {
            if (before.first().items().get(i) instanceof Expression.FunctionCall old
                    && !names.of(old).equals(names.of(items.get(i)))) {
                items.set(i, new Expression.Aliased(items.get(i), names.of(old), old.place()));
            }
        }
        return new Query.Select(
                select.namedQueries(),
                select.namedExpressions(),
                select.distinct(),
                items,
                select.from(),
                select.prewhere(),
                select.where(),
                select.groupBy(),
                select.having(),
                select.windows(),
                select.qualify(),
                select.orderBy(),
                select.limitBy(),
                select.limit(),
                select.settings());
    }

    /** It goes by tokens, since the name also stands in columns' qualifiers and in strings, which no tree marks. */
    private String renamed(String sql) {
        Bytes text = Bytes.of(sql);
        Lexer lexer = new Lexer(text, false);
        List<Token> tokens = Stream.generate(lexer::next)
                .takeWhile(token -> token.form() != Token.Form.END)
                .toList();
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        int copied = 0;
        for (int i = 0; i < tokens.size(); i++) {
            int index = i;
            Optional<String> replacement =
                    replacement(offset -> tokens.get(Math.max(0, Math.min(tokens.size() - 1, index + offset))));
            if (replacement.isPresent()) {
                result.write(text.array(), copied, tokens.get(i).start() - copied);
                result.writeBytes(Bytes.of(replacement.get()).array());
                copied = tokens.get(i).end();
            }
        }
        result.write(text.array(), copied, text.length() - copied);
        return result.toString(UTF_8);
    }

    private Optional<String> replacement(IntFunction<Token> near) {
        Token token = near.apply(0);
        if (token.isName()
                && token.text().equals(from)
                && near.apply(1).is(".")
                && !near.apply(-1).is(".")) {
            boolean namesTable = tables.contains(near.apply(2).text())
                    || (Stream.of("FROM", "JOIN", "TO").anyMatch(near.apply(-1)::is)
                            && !near.apply(-2).is("ARRAY"));
            return Optional.of(SqlQuoting.name(to)).filter(unused -> namesTable);
        }
        if (token.form() == Token.Form.STRING
                && token.text().startsWith(from + ".")
                && near.apply(-1).is("(")
                && Stream.of("dict", "joinGet").anyMatch(near.apply(-2).text()::startsWith)) {
            return Optional.of(SqlQuoting.string(to + token.text().substring(from.length())));
        }
        boolean namesMerged = token.text().equals(from)
                && near.apply(-2).is("merge")
                && near.apply(-1).is("(")
                && near.apply(1).is(",");
        return Optional.of(SqlQuoting.string(to)).filter(unused -> namesMerged);
    }
}
