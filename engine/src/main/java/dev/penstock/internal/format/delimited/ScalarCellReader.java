package dev.penstock.internal.format.delimited;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.EnumType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.TypeKind;
import dev.penstock.internal.format.text.ValueParser;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Parses a cell that is neither text nor a container. What the type's own parser refuses gets a second reading, as
 * people and spreadsheets write it, so plain values cost nothing more.
 */
final class ScalarCellReader {
    /** No value of these types is as long, and the patterns need not search more. */
    private static final int LONGEST_RESPELLED_BYTES = 200;

    private static final Set<String> NULL_WORDS = Set.of("null", "na", "n/a", "#n/a", "none");

    /** Normalizing would turn these into digits, and so ten squared into 102. */
    private static final CharMatcher RAISED_OR_CIRCLED =
            CharMatcher.forPredicate(character -> Character.getType(character) == Character.OTHER_NUMBER);

    private final ValueParser parser;
    private final DelimitedInputConventions conventions;
    private final @Nullable SpreadsheetNumbers numbers;
    private final boolean fractional;
    private final boolean takesNullWords;
    private final boolean csv;

    /** The elements of an Enum by their folded names. One that several share has no element. */
    private final Map<String, String> elements = new HashMap<>();

    /** A column mostly keeps one spelling, and a refusal for each cell would be slow. */
    private boolean lastWasRespelled;

    ScalarCellReader(Type type, ValueParser parser, DelimitedDialect dialect, DelimitedInputConventions conventions) {
        this.parser = parser;
        this.conventions = conventions;
        Type bare = type.bare();
        fractional = bare.kind() == TypeKind.FLOAT || bare.isDecimal();
        numbers = fractional || bare.kind() == TypeKind.INTEGER || bare.kind() == TypeKind.WIDE_INTEGER
                ? new SpreadsheetNumbers(!fractional, dialect.delimiter == ',', conventions)
                : null;
        takesNullWords = type.isNullable() && bare.kind() != TypeKind.ENUM;
        csv = dialect.isCsv();
        if (bare instanceof EnumType enumType) {
            enumType.elements()
                    .forEach(element -> elements.merge(folded(element.name()), element.name(), (a, b) -> ""));
        }
    }

    void parse(byte[] bytes, int from, int to, Column column) {
        boolean grouped =
                fractional && SpreadsheetNumbers.mayBeGroupedByPoint(bytes, from, to) && !conventions.assumePoint();
        if (to - from > LONGEST_RESPELLED_BYTES) {
            parser.parse(bytes, from, to, column);
        } else if (grouped || lastWasRespelled) {
            parseRespelled(bytes, from, to, column);
        } else {
            try {
                parser.parse(bytes, from, to, column);
            } catch (DataException e) {
                parseRespelled(bytes, from, to, column);
            }
        }
    }

    /** Gives the same value as the parser for whatever that accepts, except for a number that is grouped by a point. */
    private void parseRespelled(byte[] bytes, int from, int to, Column column) {
        String text = new String(bytes, from, to - from, UTF_8);
        if (takesNullWords && NULL_WORDS.contains(folded(text))) {
            column.append(null);
            return;
        }
        String plain = plain(text);
        lastWasRespelled = !plain.equals(text);
        if (lastWasRespelled) {
            parser.parse(plain.getBytes(UTF_8), column);
        } else {
            parser.parse(bytes, from, to, column);
        }
    }

    private String plain(String text) {
        if (!elements.isEmpty()) {
            String element = elements.getOrDefault(folded(text), "");
            return element.isEmpty() ? text : element;
        }
        String normal = RAISED_OR_CIRCLED.matchesAnyOf(text) ? text : Normalizer.normalize(text, Normalizer.Form.NFKC);
        if (normal.isBlank()) {
            return text;
        }
        if (numbers == null) {
            return normal.strip();
        }
        // TSV without a header comes from a program, where a stray space is a fault that ClickHouse reports too.
        return numbers.plain(csv || conventions.hasHeader() ? normal.strip() : normal);
    }

    private static String folded(String text) {
        return Normalizer.normalize(text, Normalizer.Form.NFKC).strip().toLowerCase(Locale.ROOT);
    }
}
