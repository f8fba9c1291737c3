package dev.penstock.internal.command.backup;

import com.google.common.collect.Iterables;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.print.PrintStyle;
import dev.penstock.internal.sql.print.QueryPrinter;
import dev.penstock.internal.sql.print.ResultColumnNames;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Asterisk;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.internal.sql.syntax.SyntaxRewriter;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.table.query.Storages;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives definitions the database's new name, wherever they spell out the old one. */
final class DatabaseRename {
    private final String from;
    private final String to;
    private final Set<String> tables;
    private final Storages storages;
    private final SyntaxRewriter rewriter = new SyntaxRewriter(this::renamed, this::renamed, UnaryOperator.identity());

    DatabaseRename(BackupInventory inventory, String to, Storages storages) {
        this.from = inventory.database();
        this.to = to;
        this.tables = inventory.definitions().map(table -> table.name().table()).collect(Collectors.toSet());
        this.storages = storages;
    }

    Definition of(Table table) {
        if (from.equals(to)) {
            return table.definition();
        }
        Definition definition = rewriter.definition(table.definition());
        if (definition instanceof Definition.DictionaryDefinition dictionary) {
            return dictionary.mapSource(this::renamedParameter);
        }
        if (definition instanceof Definition.TableDefinition stored) {
            return stored.withEngine(renamed(stored.engine()));
        }
        Query before = table.query().orElseThrow();
        if (definition instanceof Definition.ViewDefinition view) {
            return view.withQuery(view.columns(), keepingNames(before, view.query()));
        }
        Definition.PlainViewDefinition view = (Definition.PlainViewDefinition) definition;
        return new Definition.PlainViewDefinition(
                view.columns(), keepingNames(before, view.query()), view.comment(), view.security());
    }

    /** A column without an alias is named by its expression, which may have changed. */
    private static Query keepingNames(Query before, Query after) {
        if (after instanceof Query.SetOperation operation) {
            List<Query> branches = new ArrayList<>(operation.branches());
            branches.set(0, keepingNames(before, branches.get(0)));
            return new Query.SetOperation(operation.operator(), operation.distinct(), branches);
        }
        Query.Select select = (Query.Select) after;
        ResultColumnNames names = new ResultColumnNames(name -> Iterables.getLast(name.parts()));
        List<Expression> items = new ArrayList<>(select.items());
        for (int i = 0; i < items.size(); i++) {
            if (before.first().items().get(i) instanceof FunctionCall old
                    && !names.of(old).equals(names.of(items.get(i)))) {
                items.set(i, new Expression.Aliased(items.get(i), names.of(old), old.place()));
            }
        }
        return select.withItems(items);
    }

    /** A dictionary's source holds its SQL in strings. One that does not name the database keeps its spelling. */
    private String renamedParameter(String name, String value) {
        if (!value.contains(from) && !value.contains(SqlQuoting.name(from))) {
            return value;
        }
        return switch (name) {
            case "DB", "DATABASE" -> renamed(value);
            case "WHERE" ->
                ExpressionPrinter.oneLine(rewriter.expression(Parser.expression(Bytes.of(value), Map.of())));
            case "QUERY", "INVALIDATE_QUERY" -> {
                Query query =
                        ((Statement.SelectStatement) Parser.statement(value).statement()).query();
                yield QueryPrinter.print(keepingNames(query, rewriter.query(query)), PrintStyle.ONE_LINE);
            }
            default -> value;
        };
    }

    private EngineClause renamed(EngineClause engine) {
        List<Expression> arguments = new ArrayList<>(engine.arguments());
        storages.of(engine).databaseArgument().ifPresent(at -> arguments.set(at, renamedArgument(arguments.get(at))));
        return engine.withArguments(arguments);
    }

    /** The name also stands in the qualifiers of columns, and in the first argument of some functions. */
    private Expression renamed(Expression expression) {
        if (expression instanceof Identifier name) {
            return new Identifier(renamed(name.parts()), name.place());
        }
        if (expression instanceof Asterisk asterisk) {
            return new Asterisk(renamed(asterisk.qualifier()), asterisk.modifiers(), asterisk.place());
        }
        if (!(expression instanceof FunctionCall call) || call.arguments().isEmpty()) {
            return expression;
        }
        List<Expression> arguments = new ArrayList<>(call.arguments());
        if (call.name().equals("merge") && arguments.size() == 2) {
            arguments.set(0, renamedArgument(arguments.get(0)));
        } else if ((call.name().startsWith("dict") || call.name().startsWith("joinGet"))
                && arguments.get(0) instanceof Literal literal
                && literal.value() instanceof Bytes text
                && text.toString().startsWith(from + ".")) {
            arguments.set(0, Literal.of(to + text.toString().substring(from.length())));
        }
        return new FunctionCall(call.name(), call.parameters(), arguments, call.place());
    }

    private Expression renamedArgument(Expression database) {
        boolean isOld = database instanceof Literal literal
                ? Bytes.of(from).equals(literal.value())
                : database instanceof Identifier name && name.dotted().equals(from);
        return isOld ? Literal.of(to) : database;
    }

    /** The first part of a name is the database only where one of its tables follows. */
    private List<String> renamed(List<String> parts) {
        return parts.size() > 1 && tables.contains(parts.get(1))
                ? Stream.concat(Stream.of(renamed(parts.get(0))), parts.stream().skip(1))
                        .toList()
                : parts;
    }

    private TableName renamed(TableName name) {
        return from.equals(name.database()) ? new TableName(to, name.table()) : name;
    }

    private String renamed(String database) {
        return database.equals(from) ? to : database;
    }
}
