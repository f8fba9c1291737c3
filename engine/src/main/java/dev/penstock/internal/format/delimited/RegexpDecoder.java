package dev.penstock.internal.format.delimited;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.EscapingRule;
import dev.penstock.internal.format.input.IncrementalDecoder;
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.format.text.NameIndex;
import dev.penstock.internal.format.text.TextCursor;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Regexp: each line must match a regular expression, whose groups are the values. */
public final class RegexpDecoder extends IncrementalDecoder {
    private static final byte[] NO_DELIMITER = {};

    private final Matcher match;
    private final boolean skipsUnmatched;
    private final EscapedValues values;
    private final int[] fields;
    private final LineCells cells = new LineCells();

    /** The line as valid UTF-8, which the matcher needs. */
    private final BytesColumn escapedLine = new BytesColumn();

    private final BytesColumn groups = new BytesColumn();
    private final TextCursor group = new TextCursor();

    public RegexpDecoder(DecoderContext context) {
        super(context);
        match = compile(settings.get(FormatSettings.REGEXP)).matcher("");
        skipsUnmatched = settings.get(FormatSettings.REGEXP_SKIP_UNMATCHED);
        values = new EscapedValues(EscapingRule.named(settings.get(FormatSettings.REGEXP_ESCAPING)), rows, settings);
        fields = IntStream.range(0, rows.fields().size()).toArray();
        int width = Arrays.stream(fields).map(values::width).sum();
        if (match.groupCount() != width) {
            throw new PenstockException(
                    INCORRECT_DATA,
                    "The setting format_regexp needs a group for each of %d values, and has %d"
                            .formatted(width, match.groupCount()));
        }
    }

    private static Pattern compile(String source) {
        if (source.isEmpty()) {
            throw new PenstockException(BAD_ARGUMENTS, "The format Regexp needs the setting format_regexp");
        }
        try {
            return Pattern.compile(source);
        } catch (PatternSyntaxException e) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Cannot compile format_regexp: " + e.getDescription() + ". The syntax is that of RE2",
                    e);
        }
    }

    @Override
    protected void begin() {
        readByteOrderMark();
        values.reset();
    }

    @Override
    protected boolean step() {
        if (input.peek() == TextCursor.END) {
            return false;
        }
        int from = input.position();
        input.skipTo('\n', '\n');
        int to = input.position() - (input.position() > from && input.bytes()[input.position() - 1] == '\r' ? 1 : 0);
        input.take('\n');
        escapedLine.truncate(0);
        InvalidUtf8Escapes.escape(input.bytes(), from, to, escapedLine);
        byte[] line = escapedLine.get(0).array();
        if (match.reset(line).matches()) {
            readGroups(line);
        } else if (!skipsUnmatched) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The line %s does not match format_regexp. Set %s = 1 to skip such lines"
                            .formatted(
                                    Ascii.excerpt(input.bytes(), from, to),
                                    FormatSettings.REGEXP_SKIP_UNMATCHED.name()));
        }
        return true;
    }

    private void readGroups(byte[] line) {
        groups.truncate(0);
        for (int number = 1; number <= match.groupCount(); number++) {
            if (match.start(number) >= 0) {
                InvalidUtf8Escapes.unescape(line, match.start(number), match.end(number), groups);
            } else {
                groups.endValue();
            }
        }
        cells.clear();
        for (int cell = 0; cell < groups.size(); cell++) {
            group.reset(groups.data(), groups.start(cell), groups.end(cell), true);
            values.find(group, NameIndex.ABSENT, NO_DELIMITER, NO_DELIMITER, cells);
        }
        values.readRow(group, cells, fields);
    }

    /** A step fails only after it has taken its whole line. */
    @Override
    protected boolean skipBadRow(int stepFrom) {
        return true;
    }
}
