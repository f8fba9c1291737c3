package dev.penstock.internal.print;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.syntax.ColumnDeclaration;
import dev.penstock.internal.syntax.Definition;
import dev.penstock.internal.syntax.Definition.TableDefinition;
import dev.penstock.internal.syntax.Definition.ViewDefinition;
import dev.penstock.internal.syntax.EngineClause;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.TableName;
import dev.penstock.internal.type.Quoting;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the CREATE statement of a table or a view, as SHOW CREATE gives it and as the catalog stores it. */
public final class DefinitionPrinter {
    private DefinitionPrinter() {}

    public static String print(TableName name, Definition definition, Layout layout) {
        List<String> clauses = new ArrayList<>();
        if (definition instanceof ViewDefinition view) {
            clauses.add("CREATE MATERIALIZED VIEW " + name + (view.target() == null ? "" : " TO " + view.target()));
            clauses.add(columns(view.columns(), layout));
            if (view.engine() != null) {
                clauses.add("ENGINE = " + engine(view.engine(), layout));
            }
            clauses.add("AS " + QueryPrinter.print(view.query(), layout, name.requireDatabase()));
        } else {
            clauses.add("CREATE TABLE " + name);
            clauses.add(columns(definition.columns(), layout));
            clauses.add("ENGINE = " + engine(((TableDefinition) definition).engine(), layout));
        }
        if (!definition.comment().isEmpty()) {
            clauses.add("COMMENT " + Quoting.string(definition.comment()));
        }
        return String.join(layout.gap(), clauses);
    }

    public static String engine(EngineClause engine, Layout layout) {
        List<String> clauses = new ArrayList<>();
        clauses.add(engine.name()
                + (engine.arguments().isEmpty() ? "" : "(" + ExpressionPrinter.oneLine(engine.arguments()) + ")"));
        key(clauses, "PARTITION BY ", engine.partitionBy());
        key(clauses, "PRIMARY KEY ", engine.primaryKey());
        key(clauses, "ORDER BY ", engine.orderBy());
        if (!engine.settings().isEmpty()) {
            clauses.add(QueryPrinter.settings(engine.settings()));
        }
        return String.join(layout.gap(), clauses);
    }

    /** DEFAULT, MATERIALIZED, ALIAS, or nothing. */
    public static String role(ColumnDeclaration column) {
        return column.computed() == null ? "" : column.computed().role().name();
    }

    public static String expression(ColumnDeclaration column) {
        return column.computed() == null
                ? ""
                : ExpressionPrinter.oneLine(column.computed().expression());
    }

    private static void key(List<String> clauses, String keyword, @Nullable Expression key) {
        if (key != null) {
            clauses.add(keyword + ExpressionPrinter.oneLine(key));
        }
    }

    private static String columns(List<ColumnDeclaration> columns, Layout layout) {
        return layout.parenthesize(columns.stream()
                .map(DefinitionPrinter::column)
                .collect(joining("," + layout.inner().gap())));
    }

    private static String column(ColumnDeclaration column) {
        StringBuilder text = new StringBuilder(
                Quoting.backquoted(column.name()) + " " + column.field().type());
        if (column.computed() != null) {
            text.append(' ').append(role(column)).append(' ').append(expression(column));
        }
        if (!column.comment().isEmpty()) {
            text.append(" COMMENT ").append(Quoting.string(column.comment()));
        }
        if (!column.codecs().isEmpty()) {
            text.append(" CODEC(")
                    .append(ExpressionPrinter.oneLine(column.codecs()))
                    .append(')');
        }
        return text.toString();
    }
}
