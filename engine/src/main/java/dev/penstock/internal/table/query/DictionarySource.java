package dev.penstock.internal.table.query;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INCORRECT_DICTIONARY_DEFINITION;
import static dev.penstock.spi.ErrorCode.INCORRECT_QUERY;
import static dev.penstock.spi.ErrorCode.MEMORY_LIMIT_EXCEEDED;
import static dev.penstock.spi.ErrorCode.UNKNOWN_IDENTIFIER;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.exec.duckdb.ResultCursor;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.analyze.AnalysisContext;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.analyze.PlanInput;
import dev.penstock.internal.sql.analyze.TableInput;
import dev.penstock.internal.sql.function.Dictionary;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.ColumnDeclaration.Computed;
import dev.penstock.internal.sql.syntax.Definition.DictionaryDefinition;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.Statement.SelectStatement;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.FailureKind;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a dictionary loads, from the tables of this node. */
public record DictionarySource(TableName name, DictionaryDefinition definition) {
    private static final long MAXIMUM_ROWS = 100_000_000;

    public static Optional<DictionarySource> of(Table table) {
        return table.definition() instanceof DictionaryDefinition definition
                ? Optional.of(new DictionarySource(table.name(), definition))
                : Optional.empty();
    }

    /** The first table that it reads. */
    public Optional<TableName> table() {
        return query().firstTable().map(table -> table.in(name.requireDatabase()));
    }

    /** Plans the fields, which the source gives by name. */
    public Plan plan(QueryContext context) {
        TableInput rows = new PlanInput(Analyzer.query(query(), context.within(name)));
        List<Field> fields = fields();
        List<Term> values = new ArrayList<>();
        for (Field field : fields) {
            if (rows.columns().stream().noneMatch(column -> column.name().equals(field.name()))) {
                throw new PenstockException(
                        UNKNOWN_IDENTIFIER,
                        "The source of dictionary " + name + " has no column " + SqlQuoting.name(field.name()));
            }
            values.add(Casts.to(field.type(), rows.variable(field.name())));
        }
        return Plan.of(rows.relation(), fields.stream().map(Field::name).toList(), values);
    }

    /** A value for each field. */
    public List<@Nullable Object> defaults(AnalysisContext context) {
        List<@Nullable Object> defaults = new ArrayList<>();
        for (Field field : fields()) {
            Computed computed = column(field.name()).computed();
            Term value = computed == null ? Constant.NULL : Analyzer.constantExpression(computed.expression(), context);
            defaults.add(context.evaluate(
                    value.type().equals(NullableType.NULL)
                            ? Constant.defaultOf(field.type())
                            : Casts.to(field.type(), value)));
        }
        return defaults;
    }

    /** Plans the load, which opens all that the source reads, other dictionaries too. The result only runs that plan. */
    Supplier<Dictionary> loader(QueryContext context) {
        Plan plan = plan(context);
        List<@Nullable Object> defaults = defaults(context.within(name));
        return () -> load(plan, defaults, context);
    }

    private Dictionary load(Plan plan, List<@Nullable Object> defaults, QueryContext context) {
        long limitBytes = MemoryBudget.DICTIONARY.bytes();
        long limitRows = Math.min(MAXIMUM_ROWS, limitBytes / Dictionary.INDEX_BYTES_PER_ROW);
        Block rows;
        try (ResultCursor cursor = context.executor().open(plan)) {
            rows = cursor.next(limitRows + 1, limitBytes + 1).orElseGet(() -> Block.ofRows(plan.fields(), List.of()));
        } catch (DataException e) {
            // The fault is in the source, and must not be blamed on the rows that are being looked up.
            throw new PenstockException(
                    FailureKind.OUTAGE,
                    e.errorCode(),
                    "Dictionary " + name + " cannot be loaded: " + e.getMessage(),
                    e);
        }
        if (rows.rowCount() > limitRows
                || rows.sizeBytes() + (long) rows.rowCount() * Dictionary.INDEX_BYTES_PER_ROW > limitBytes) {
            throw new PenstockException(
                    MEMORY_LIMIT_EXCEEDED,
                    "Dictionary %s does not fit in memory: it may have %d rows and take %d MiB. Use a JOIN, or raise -Xmx"
                            .formatted(name, MAXIMUM_ROWS, limitBytes >> 20));
        }
        return new Dictionary(
                plan.fields(),
                definition.key().size(),
                defaults,
                rows,
                definition.layout().equals("FLAT"));
    }

    /** The key's come first. A simple key is a UInt64, however it is declared. */
    private List<Field> fields() {
        List<Field> key =
                definition.key().stream().map(column -> column(column).field()).toList();
        if (key.size() == 1
                && !definition.layout().startsWith("COMPLEX")
                && key.get(0).type() instanceof IntegerType type
                && !type.signed()) {
            key = List.of(new Field(key.get(0).name(), UINT64));
        }
        Stream<Field> attributes = definition.columns().stream()
                .map(ColumnDeclaration::field)
                .filter(field -> !definition.key().contains(field.name()));
        return Stream.concat(key.stream(), attributes).toList();
    }

    private ColumnDeclaration column(String column) {
        return definition.columns().stream()
                .filter(each -> each.name().equals(column))
                .findFirst()
                .orElseThrow(() -> new PenstockException(
                        INCORRECT_DICTIONARY_DEFINITION,
                        "The key " + SqlQuoting.name(column) + " is not among the dictionary's columns"));
    }

    private Query query() {
        Map<String, String> source = definition.source();
        String table = source.get("TABLE");
        String text = source.get("QUERY");
        if (table != null && text == null) {
            String where = source.get("WHERE");
            return Query.Select.of(
                    definition.columns().stream()
                            .<Expression>map(column -> new Identifier(List.of(column.name()), SourcePosition.NOWHERE))
                            .toList(),
                    new NamedSource(new TableName(source.get("DB"), table), null, false, SourcePosition.NOWHERE),
                    where == null ? null : Parser.expression(Bytes.of(where), Map.of()));
        }
        if (table != null || text == null || source.containsKey("WHERE")) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "A dictionary's source takes either TABLE, with an optional WHERE, or QUERY");
        }
        if (Parser.statement(text).statement() instanceof SelectStatement select) {
            return select.query();
        }
        throw new PenstockException(INCORRECT_QUERY, "The QUERY of a dictionary must be a SELECT");
    }
}
