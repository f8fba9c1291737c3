package dev.penstock.internal.table.index;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.AnalysisContext;
import dev.penstock.internal.sql.plan.RowExpression;
import dev.penstock.internal.sql.plan.RowExpression.Apply;
import dev.penstock.internal.sql.plan.RowExpression.Element;
import dev.penstock.internal.sql.plan.RowExpression.Input;
import dev.penstock.internal.sql.plan.RowExpression.Value;
import dev.penstock.internal.sql.syntax.Definition.SkipIndex;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.table.definition.PartSchema;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A skip index over one expression. An INDEX clause with a tuple gives one for each element. */
public final class TableIndex {
    private final @Nullable SkipIndex declaration;
    private final Expression expression;
    private final RowExpression subject;
    private final IndexType type;

    private TableIndex(@Nullable SkipIndex declaration, Expression expression, RowExpression resolved, IndexType type) {
        this.declaration = declaration;
        this.expression = expression;
        this.subject = resolved.type() instanceof MapType
                ? Element.ofKeys(resolved)
                : resolved.type() instanceof ArrayType ? new Element(resolved) : resolved;
        this.type = type;
    }

    /**
     * The indexes that a table's new parts get. Besides the declared ones, each UUID column has its least and greatest value,
     * because Parquet's own statistics order UUIDs in another way than keys and queries do.
     */
    public static List<TableIndex> allOf(Table table, AnalysisContext context) {
        List<TableIndex> indexes = new ArrayList<>();
        for (Field field : table.storedFields()) {
            if (field.type().bare() == SimpleType.UUID) {
                indexes.add(new TableIndex(
                        null,
                        new Expression.Identifier(List.of(field.name()), SourcePosition.NOWHERE),
                        new Input(field.name(), SimpleType.UUID),
                        new MinMaxIndex()));
            }
        }
        ((TableDefinition) table.definition()).indexes().forEach(index -> indexes.addAll(of(index, table, context)));
        return indexes;
    }

    /** Leaves out what could never skip anything, such as tokens of a number. */
    public static List<TableIndex> of(SkipIndex index, Table table, AnalysisContext context) {
        PruningExpressions expressions = new PruningExpressions(table, context);
        IndexType type = IndexType.of(index.type());
        return EngineClause.elements(index.expression()).stream()
                .flatMap(element ->
                        expressions
                                .resolve(element)
                                .map(resolved -> new TableIndex(index, element, resolved, type))
                                .stream())
                .filter(each -> type.supports(each.subject.type()))
                .toList();
    }

    /** Empty for an index that the table has without an INDEX clause. */
    public Optional<SkipIndex> declaration() {
        return Optional.ofNullable(declaration);
    }

    /** What tests must be about. For an array it is the elements, and for a map the keys. */
    public RowExpression subject() {
        return subject;
    }

    Expression expression() {
        return expression;
    }

    IndexType type() {
        return type;
    }

    /**
     * The name under which the files of a schema hold this index. It is a digest of all that the bytes depend on, with columns
     * named by their place in the file. So it survives a RENAME, and an index whose expression, columns or types have changed is
     * not found. Empty if the files lack one of the columns.
     */
    public Optional<String> key(PartSchema schema) {
        return digest(type.layout(), List.of(subject), schema);
    }

    /** A key, as {@link #key} makes it, for anything that is computed from expressions and stored in some layout. */
    public static Optional<String> digest(String layout, List<RowExpression> expressions, PartSchema schema) {
        StringBuilder text = new StringBuilder(layout);
        return expressions.stream().allMatch(expression -> describe(expression, schema, text))
                ? Optional.of(
                        Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 32))
                : Optional.empty();
    }

    private static boolean describe(RowExpression part, PartSchema schema, StringBuilder text) {
        text.append('(').append(part.type()).append(' ');
        if (part instanceof Input input) {
            if (!schema.positions().containsKey(input.column())) {
                return false;
            }
            text.append('#').append(schema.positions().get(input.column()));
        } else if (part instanceof Value constant) {
            text.append('=').append(exactly(constant.value()));
        } else {
            text.append(part instanceof Apply call ? call.function() : "*");
        }
        boolean isStored = part.children().stream().allMatch(child -> describe(child, schema, text));
        text.append(')');
        return isStored;
    }

    private static String exactly(@Nullable Object value) {
        if (value instanceof List<?> values) {
            return values.stream().map(TableIndex::exactly).toList().toString();
        }
        return value instanceof Bytes text ? "x" + HexFormat.of().formatHex(text.array()) : String.valueOf(value);
    }
}
