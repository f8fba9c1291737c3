package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;
import static dev.penstock.spi.ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.ExpressionReader;
import dev.penstock.internal.format.input.IncrementalDecoder;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.LiteralReaders;
import dev.penstock.internal.format.text.TextCursor;
import dev.penstock.internal.format.text.TextValueReader;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Values: rows in parentheses, as in SQL. Literals are read here, and only what is left is computed as an expression. */
public final class ValuesDecoder extends IncrementalDecoder {
    private final List<TextValueReader> literals;
    private final ExpressionReader expressions;
    private final boolean computesExpressions;
    private final boolean refusesAmbiguousDates;

    public ValuesDecoder(DecoderContext context) {
        super(context);
        expressions = context.expressions();
        literals = rows.fields().stream()
                .map(field -> LiteralReaders.forInput(field.type(), settings))
                .toList();
        computesExpressions =
                settings.get(FormatSettings.VALUES_EXPRESSIONS) || settings.get(FormatSettings.VALUES_TEMPLATES);
        refusesAmbiguousDates = !settings.isGiven(FormatSettings.DATE_TIME_INPUT);
    }

    @Override
    protected boolean step() {
        if (peekCode() == ';') {
            input.advance();
            if (peekCode() != TextCursor.END) {
                throw input.expected(SYNTAX_ERROR, "nothing after the semicolon");
            }
        }
        if (input.peek() == TextCursor.END) {
            return false;
        }
        input.expect('(');
        for (int field = 0; field < literals.size(); field++) {
            if (field > 0 && !input.take(',')) {
                throw input.expected(SYNTAX_ERROR, literals.size() + " values in the row");
            }
            rows.markSet(field);
            try {
                readValue(field);
            } catch (DataException e) {
                throw rows.withColumnName(field, e);
            }
        }
        input.take(',');
        if (peekCode() != ')') {
            throw input.expected(SYNTAX_ERROR, "')' after the " + literals.size() + " values of the row");
        }
        input.advance();
        if (peekCode() == ',') {
            input.advance();
        }
        rows.endRow();
        return true;
    }

    /** Leaves the cursor on the comma or parenthesis after the value. */
    private void readValue(int field) {
        peekCode();
        int from = input.position();
        if (input.takeWord("null") && atValueEnd()) {
            rows.addNull(field);
            return;
        }
        input.moveTo(from);
        if (input.takeWord("default") && atValueEnd()) {
            rows.omit(field);
            return;
        }
        Column column = rows.column(field);
        Type type = rows.fields().get(field).type();
        DataException failure = readLiteral(from, literals.get(field), column);
        if (failure == null) {
            return;
        }
        if (!computesExpressions
                || (wouldBeMisread(failure)
                        && readLiteral(from, LiteralReaders.forCast(type), Column.of(type)) == null)) {
            // A literal that does not fit, or is an ambiguous date, must not reach SQL's conversion, which would wrap
            // it or guess.
            throw failure;
        }
        column.truncate(rowCount());
        input.moveTo(from);
        skipExpression();
        Object value = expressions.evaluate(new Bytes(Arrays.copyOfRange(input.bytes(), from, input.position())), type);
        if (value == null) {
            rows.addNull(field);
        } else {
            column.append(value);
        }
    }

    /** Reads a value that is one literal, or else says why it is none. */
    private @Nullable DataException readLiteral(int from, TextValueReader reader, Column column) {
        input.moveTo(from);
        try {
            reader.read(input, column);
            return atValueEnd() ? null : input.expected(SYNTAX_ERROR, "',' or ')'");
        } catch (DataException e) {
            return e;
        }
    }

    private boolean wouldBeMisread(DataException error) {
        return error.errorCode() == VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE
                || error.errorCode() == ARGUMENT_OUT_OF_BOUND
                || (refusesAmbiguousDates && error.errorCode() == CANNOT_PARSE_DATETIME);
    }

    private boolean atValueEnd() {
        int next = peekCode();
        return next == ',' || next == ')';
    }

    private void skipExpression() {
        int from = input.position();
        for (int depth = 0; !atValueEnd() || depth > 0; ) {
            int next = input.peek();
            if (next == TextCursor.END) {
                throw new DataException(
                        SYNTAX_ERROR,
                        "A quote or a bracket is not closed in " + Ascii.excerpt(input.bytes(), from, input.end()));
            }
            input.advance();
            if (next == '\'' || next == '"' || next == '`') {
                while (input.skipTo((char) next, '\\') == '\\') {
                    input.moveTo(Math.min(input.position() + 2, input.end()));
                }
                input.take((char) next);
            } else if (next == '(' || next == '[' || next == '{') {
                depth++;
            } else if (next == ')' || next == ']' || next == '}') {
                depth--;
            }
        }
        if (input.position() == from) {
            throw input.expected(SYNTAX_ERROR, "a value");
        }
    }

    /** Skips whitespace and comments, and shows the byte after them. */
    private int peekCode() {
        while (true) {
            int next = input.peekAfterWhitespace();
            if (next == '-' && input.peekAt(input.position() + 1) == '-') {
                input.skipLine();
            } else if (next == '/' && input.peekAt(input.position() + 1) == '*') {
                input.moveTo(input.position() + 2);
                do {
                    if (input.skipTo('*', '*') == TextCursor.END) {
                        throw input.expected(SYNTAX_ERROR, "the end of the comment");
                    }
                    input.advance();
                } while (!input.take('/'));
            } else {
                return next;
            }
        }
    }
}
