package dev.penstock.internal.command.statement;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.base.type.IntegerType.UINT8;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.NullableType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.print.DefinitionPrinter;
import dev.penstock.internal.sql.print.ExpressionPrinter;
import dev.penstock.internal.sql.print.TypeNamePrinter;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The result of DESCRIBE. */
final class DescribeResult {
    private static final List<Field> FIELDS = Stream.of(
                    "name",
                    "type",
                    "default_type",
                    "default_expression",
                    "comment",
                    "codec_expression",
                    "ttl_expression")
            .map(name -> new Field(name, SimpleType.STRING))
            .toList();

    private DescribeResult() {}

    static Plan of(List<ColumnDeclaration> columns, Settings settings) {
        boolean withSubcolumns = settings.get(QuerySettings.DESCRIBE_SUBCOLUMNS);
        List<Field> fields = Stream.concat(FIELDS.stream(), Stream.of(new Field("is_subcolumn", UINT8)))
                .toList();
        Stream<List<Object>> subcolumns = columns.stream()
                .filter(column -> withSubcolumns)
                .flatMap(column -> subcolumns(column.field(), 0).map(part -> row(column, part, true, settings)));
        Block rows = Block.ofRows(
                fields,
                Stream.concat(columns.stream().map(column -> row(column, column.field(), false, settings)), subcolumns)
                        .toList());
        return withSubcolumns ? Plan.scanning(fields, rows) : Plan.scanning(FIELDS, rows.slice(0, FIELDS.size()));
    }

    private static List<Object> row(ColumnDeclaration column, Field field, boolean isSubcolumn, Settings settings) {
        Stream<Bytes> texts = Stream.of(
                        field.name(),
                        TypeNamePrinter.shown(field.type(), settings),
                        isSubcolumn ? "" : DefinitionPrinter.role(column),
                        isSubcolumn ? "" : DefinitionPrinter.expression(column),
                        column.comment(),
                        isSubcolumn ? "" : ExpressionPrinter.oneLine(column.codecs()),
                        column.ttl() == null ? "" : ExpressionPrinter.oneLine(column.ttl()))
                .map(Bytes::of);
        return Stream.<Object>concat(texts, Stream.of(isSubcolumn ? 1L : 0L)).toList();
    }

    /** @param depth how many arrays lie around the field's values */
    private static Stream<Field> subcolumns(Field field, int depth) {
        Type type = field.type();
        if (type instanceof NullableType) {
            Stream<Field> elements = subcolumns(new Field(field.name(), type.bare()), 0)
                    .map(element ->
                            element.type().isContainer() || element.name().endsWith(".null")
                                    ? element
                                    : new Field(element.name(), element.type().nullable()));
            return Stream.concat(
                    Stream.of(part(field, "null", UINT8, depth)),
                    elements.map(element ->
                            part(field, element.name().substring(field.name().length() + 1), element.type(), depth)));
        }
        if (type instanceof TupleType tuple) {
            return IntStream.range(0, tuple.elements().size()).boxed().flatMap(i -> {
                String name = tuple.elementName(i);
                Type element = tuple.elements().get(i);
                return Stream.concat(
                        Stream.of(part(field, name, element, depth)), subcolumns(part(field, name, element, 0), depth));
            });
        }
        if (!type.isContainer()) {
            return Stream.of();
        }
        Type element = type instanceof MapType map
                ? new TupleType(map.entry().elements(), List.of("keys", "values"))
                : ((ArrayType) type).element();
        return Stream.concat(
                Stream.of(part(field, "size" + depth, UINT64, depth)),
                subcolumns(new Field(field.name(), element), depth + 1));
    }

    private static Field part(Field whole, String name, Type type, int depth) {
        return depth == 0
                ? new Field(whole.name() + "." + name, type)
                : part(whole, name, new ArrayType(type), depth - 1);
    }
}
