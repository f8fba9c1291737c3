package dev.penstock.internal.sql.print;

import static java.util.stream.Collectors.joining;

import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.Definition.PlainViewDefinition;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.Definition.ViewDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.ProjectionDeclaration;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.internal.sql.syntax.TtlAction;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes the CREATE statement of a table, a view or a dictionary, as SHOW CREATE gives it and as the catalog stores it. */
public final class DefinitionPrinter {
    private DefinitionPrinter() {}

    public static String print(TableName name, Definition definition, PrintStyle layout) {
        List<String> clauses = new ArrayList<>();
        Query query = null;
        if (definition instanceof ViewDefinition view) {
            clauses.add("CREATE MATERIALIZED VIEW " + name
                    + (view.refresh() == null ? "" : layout.gap() + RefreshPrinter.print(view.refresh()))
                    + (view.target() == null ? "" : " TO " + view.target()));
            clauses.add(elements(definition, layout));
            if (view.engine() != null) {
                clauses.add("ENGINE = " + engine(view.engine(), layout));
            }
            if (view.security() != null) {
                clauses.add(view.security().toString());
            }
            query = view.query();
        } else if (definition instanceof PlainViewDefinition view) {
            clauses.add("CREATE VIEW " + name);
            if (!view.columns().isEmpty()) {
                clauses.add(elements(definition, layout));
            }
            if (view.security() != null) {
                clauses.add(view.security().toString());
            }
            query = view.query();
        } else if (definition instanceof DictionaryDefinition dictionary) {
            clauses.addAll(List.of("CREATE DICTIONARY " + name, elements(definition, layout)));
            clauses.addAll(DictionaryPrinter.clauses(dictionary, layout));
        } else {
            clauses.addAll(List.of("CREATE TABLE " + name, elements(definition, layout)));
            clauses.add("ENGINE = " + engine(((TableDefinition) definition).engine(), layout));
        }
        if (!definition.comment().isEmpty()) {
            clauses.add("COMMENT " + SqlQuoting.string(definition.comment()));
        }
        if (query != null) {
            clauses.add("AS " + QueryPrinter.print(query, layout, name.requireDatabase()));
        }
        return String.join(layout.gap(), clauses);
    }

    /** As a user sees it: without secrets, and a temporary table without its hidden database. */
    public static String show(TableName name, Definition definition, boolean isTemporary, PrintStyle layout) {
        String text = LegacyLayouts.shown(print(name, definition, layout.hidingSecrets()));
        return isTemporary
                ? text.replace("CREATE TABLE " + name, "CREATE TEMPORARY TABLE " + SqlQuoting.name(name.table()))
                : text;
    }

    public static String engine(EngineClause given, PrintStyle layout) {
        EngineClause engine = layout.hidesSecrets() ? SecretMasking.hide(given) : given;
        List<String> clauses = new ArrayList<>();
        clauses.add(SqlQuoting.name(engine.name())
                + (engine.arguments().isEmpty() ? "" : "(" + ExpressionPrinter.oneLine(engine.arguments()) + ")"));
        clause(clauses, "PARTITION BY ", engine.partitionBy());
        key(clauses, "PRIMARY KEY ", engine.primaryKey());
        key(clauses, "ORDER BY ", engine.orderBy());
        clause(clauses, "SAMPLE BY ", engine.sampleBy());
        if (!engine.ttl().isEmpty()) {
            clauses.add(engine.ttl().stream().map(DefinitionPrinter::ttl).collect(joining(", ", "TTL ", "")));
        }
        if (!engine.settings().isEmpty()) {
            clauses.add(QueryPrinter.settings(engine.settings()));
        }
        return String.join(layout.gap(), clauses);
    }

    /** DEFAULT, MATERIALIZED, ALIAS, EPHEMERAL, or nothing. */
    public static String role(ColumnDeclaration column) {
        return column.computed() == null ? "" : column.computed().role().name();
    }

    public static String expression(ColumnDeclaration column) {
        return column.computed() == null
                ? ""
                : ExpressionPrinter.oneLine(column.computed().expression());
    }

    /** The CODEC clause, or nothing. */
    public static String codecs(List<Expression> codecs) {
        return codecs.isEmpty() ? "" : "CODEC(" + ExpressionPrinter.oneLine(codecs) + ")";
    }

    private static String ttl(EngineClause.TtlRule rule) {
        List<String> words = new ArrayList<>(List.of(ExpressionPrinter.oneLine(rule.time())));
        if (rule.action() instanceof TtlAction.Delete delete) {
            clause(words, "WHERE ", delete.where());
        } else if (rule.action() instanceof TtlAction.Recompress recompress) {
            words.add("RECOMPRESS " + codecs(recompress.codecs()));
        } else if (rule.action() instanceof TtlAction.Move move) {
            words.add("TO " + move.destination() + (move.lenient() ? " IF EXISTS " : " ")
                    + SqlQuoting.string(move.name()));
        } else if (rule.action() instanceof TtlAction.RollUp rollUp) {
            words.add("GROUP BY " + ExpressionPrinter.oneLine(rollUp.keys()));
            if (!rollUp.values().isEmpty()) {
                words.add(rollUp.values().entrySet().stream()
                        .map(value ->
                                SqlQuoting.name(value.getKey()) + " = " + ExpressionPrinter.oneLine(value.getValue()))
                        .collect(joining(", ", "SET ", "")));
            }
        }
        return String.join(" ", words);
    }

    private static void key(List<String> clauses, String keyword, @Nullable Expression key) {
        List<Expression> elements = EngineClause.elements(key);
        if (elements.stream().noneMatch(EngineClause::isDescending)) {
            clause(clauses, keyword, key);
            return;
        }
        String list = elements.stream()
                .map(element -> ExpressionPrinter.oneLine(EngineClause.withoutDirection(element))
                        + (EngineClause.isDescending(element) ? " DESC" : ""))
                .collect(joining(", "));
        clauses.add(keyword + (elements.get(0).equals(key) ? list : "tuple(" + list + ")"));
    }

    private static void clause(List<String> clauses, String keyword, @Nullable Expression expression) {
        if (expression != null) {
            clauses.add(keyword + ExpressionPrinter.oneLine(expression));
        }
    }

    private static String elements(Definition definition, PrintStyle layout) {
        List<String> elements = new ArrayList<>();
        definition
                .columns()
                .forEach(column -> elements.add(column(column, layout.inner())
                        + (definition instanceof DictionaryDefinition dictionary
                                ? DictionaryPrinter.options(dictionary, column.name())
                                : "")));
        if (definition instanceof TableDefinition table) {
            table.indexes()
                    .forEach(index -> elements.add("INDEX %s %s TYPE %s GRANULARITY %s"
                            .formatted(
                                    SqlQuoting.name(index.name()),
                                    ExpressionPrinter.oneLine(index.expression()),
                                    ExpressionPrinter.oneLine(index.type()),
                                    index.granularity())));
            table.constraints()
                    .forEach(constraint -> elements.add("CONSTRAINT " + SqlQuoting.name(constraint.name())
                            + (constraint.checked() ? " CHECK " : " ASSUME ")
                            + ExpressionPrinter.oneLine(constraint.condition())));
            table.projections().forEach(projection -> elements.add(projection(projection, layout.inner())));
        }
        return layout.parenthesize(String.join("," + layout.inner().gap(), elements));
    }

    private static String projection(ProjectionDeclaration projection, PrintStyle layout) {
        String body = projection.indexType() == null
                ? layout.gap() + layout.parenthesize(QueryPrinter.printProjection(projection.query(), layout.inner()))
                : " INDEX " + ExpressionPrinter.oneLine(projection.sortingKey()) + " TYPE "
                        + ExpressionPrinter.oneLine(projection.indexType());
        return "PROJECTION " + SqlQuoting.name(projection.name()) + body
                + (projection.settings().isEmpty()
                        ? ""
                        : " WITH SETTINGS (" + QueryPrinter.assignments(projection.settings()) + ")");
    }

    private static String column(ColumnDeclaration column, PrintStyle layout) {
        List<String> words = new ArrayList<>(List.of(
                SqlQuoting.backquoted(column.name()),
                TypeNamePrinter.declared(column.field().type(), layout)));
        if (column.computed() != null) {
            words.add(role(column) + (column.computed().isImplied() ? "" : " " + expression(column)));
        }
        if (!column.comment().isEmpty()) {
            words.add("COMMENT " + SqlQuoting.string(column.comment()));
        }
        if (!column.codecs().isEmpty()) {
            words.add(codecs(column.codecs()));
        }
        clause(words, "TTL ", column.ttl());
        return String.join(" ", words);
    }
}
