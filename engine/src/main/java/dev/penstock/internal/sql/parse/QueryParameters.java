package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.BAD_QUERY_PARAMETER;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.base.type.Types;
import dev.penstock.internal.base.type.ZonedType;
import dev.penstock.internal.format.text.BackslashEscapes;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.internal.format.text.ValueParsers;
import dev.penstock.internal.format.text.ValuePrinters;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.spi.SqlQuoting;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads {@code {name:Type}} as the constant that it stands for, so that a value is never read as SQL. */
final class QueryParameters {
    /**
     * The settings for parsing a parameter's value. As in SQL text, an ambiguous date is read with the day before the
     * month.
     */
    private static final Settings AS_IN_SQL =
            QuerySettings.defaults().with(Map.of(FormatSettings.DATE_TIME_INPUT.name(), "best_effort"));

    private QueryParameters() {}

    /** For a place that takes only a literal, and converts that itself. */
    static Literal literal(TokenStream tokens) {
        Expression value = value(tokens);
        if (value instanceof Expression.Placeholder) {
            throw value.place().error(NOT_IMPLEMENTED, "A view's parameter in SETTINGS is not supported");
        }
        return (Literal) (value instanceof FunctionCall cast ? cast.arguments().get(0) : value);
    }

    static Expression value(TokenStream tokens) {
        SourcePosition place = tokens.place();
        tokens.expect("{");
        String name = tokens.name();
        tokens.expect(":");
        Type type = new TypeParser(tokens).type();
        tokens.expect("}");
        if (tokens.keepsPlaceholders()) {
            return new Expression.Placeholder(name, type, place);
        }
        String text = tokens.parameter(name, place);
        Object literal;
        try {
            literal = literal(text, type);
        } catch (DataException e) {
            throw place.error(
                    BAD_QUERY_PARAMETER, "Query parameter " + SqlQuoting.name(name) + " cannot be read as " + type);
        }
        Literal value = new Literal(literal, place);
        return type == SimpleType.STRING
                ? value
                : FunctionCall.of("_CAST", place, value, LiteralParser.string(type.toString(), place));
    }

    /** The text is spelled as in TabSeparated. */
    private static @Nullable Object literal(String text, Type type) {
        if (text.equals("\\N") && type.isNullable()) {
            return null;
        }
        Type bare = type.bare();
        Bytes bytes = bare.isContainer() ? Bytes.of(text) : unescaped(Bytes.of(text));
        Column column = Column.of(bare);
        ValueParsers.forInput(bare, AS_IN_SQL).parse(bytes.array(), 0, bytes.length(), column);
        if (bare instanceof IntegerType integer) {
            return integer.numberOf((Long) requireNonNull(column.get(0)));
        }
        // The session's zone is not known yet, so the cast reads such a time from its original text.
        if (!Types.mapLeafTypes(
                        bare,
                        leaf -> leaf.bare() instanceof ZonedType time && time.declaredZone() == null
                                ? SimpleType.STRING
                                : leaf)
                .equals(Types.mapLeafTypes(bare, leaf -> leaf))) {
            return bytes;
        }
        return bare.kind() == TypeKind.FLOAT
                ? column.get(0)
                : ValuePrinters.plain(bare).toBytes(column, 0);
    }

    private static Bytes unescaped(Bytes text) {
        TextCursor cursor = new TextCursor();
        cursor.reset(text.array(), 0, text.length(), true);
        BackslashEscapes.unescape(cursor, 0, text.length());
        return new Bytes(Arrays.copyOfRange(cursor.tokenBytes(), cursor.tokenFrom(), cursor.tokenTo()));
    }
}
