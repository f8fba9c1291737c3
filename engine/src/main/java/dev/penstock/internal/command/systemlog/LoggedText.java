package dev.penstock.internal.command.systemlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.sql.function.string.QueryNormalizer;
import dev.penstock.internal.sql.parse.Lexer;
import dev.penstock.internal.sql.parse.Token;
import dev.penstock.internal.sql.print.SecretMasking;
import dev.penstock.internal.sql.syntax.Statement;
import dev.penstock.spi.FailureKind;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A statement's text as the query log shows it: without the data of an INSERT, cut to a length, and with its secrets
 * hidden. The hiding is left to the thread that flushes the log.
 */
final class LoggedText {
    /** ClickHouse's query_kind, where it is not just the statement's first word. */
    private static final Map<String, String> KINDS = Map.of(
            "WITH", "Select",
            "FROM", "Select",
            "(", "Select",
            "DESC", "Describe",
            "ATTACH", "Create",
            "REPLACE", "Create",
            "DETACH", "Drop",
            "TRUNCATE", "Drop",
            "EXCHANGE", "Rename",
            "KILL", "KillQuery");

    private static final Pattern POSITION = Pattern.compile("(?s).*( \\(line \\d+, column \\d+\\)):\n.*\\^");

    private final byte[] text;
    private final String kind;
    private final boolean omitsRest;
    private final boolean hasData;
    private final Supplier<Bytes> shown = Suppliers.memoize(this::hideSecrets);

    /**
     * @param head the start of the request
     * @param statement null if the request does not parse
     * @param longestBytes 0 for no limit
     */
    LoggedText(byte[] head, @Nullable Statement statement, long longestBytes) {
        int end = statement == null
                ? startOfPossibleData(head)
                : statement instanceof Statement.InsertData insert ? insert.dataOffset() : head.length;
        this.text = Arrays.copyOf(head, (int) Math.min(end, longestBytes == 0 ? end : longestBytes));
        this.kind = statement == null ? "" : kind(head, statement);
        this.omitsRest = text.length < head.length;
        this.hasData = statement instanceof Statement.InsertData;
    }

    /**
     * In a text that may be a mistyped INSERT, whatever follows VALUES or a format's name may be rows, and so may the first
     * literal and what is no token.
     */
    private static int startOfPossibleData(byte[] head) {
        Lexer lexer = new Lexer(new Bytes(head), false);
        boolean inserts = false;
        boolean afterFormat = false;
        int end = 0;
        try {
            Token token = lexer.next();
            for (int index = 0; token.form() != Token.Form.END; index++, token = lexer.next()) {
                inserts |= token.is("INSERT") || (index == 1 && token.is("INTO"));
                if (inserts && (token.form() == Token.Form.STRING || token.form() == Token.Form.NUMBER)) {
                    return end;
                }
                end = token.end();
                if (inserts && (afterFormat || token.is("VALUES"))) {
                    return end;
                }
                afterFormat = token.is("FORMAT");
            }
            return head.length;
        } catch (PenstockException e) {
            return inserts ? end : head.length;
        }
    }

    private static String kind(byte[] head, Statement statement) {
        if (statement instanceof Statement.Insert) {
            return "Insert";
        }
        String word = new Lexer(new Bytes(head), false).next().text().toUpperCase(Locale.ROOT);
        return KINDS.getOrDefault(word, word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT));
    }

    private String written() {
        return new String(text, UTF_8).strip();
    }

    private Bytes hideSecrets() {
        return Bytes.of(SecretMasking.hideIn(written()));
    }

    int sizeBytes() {
        return text.length;
    }

    String kind() {
        return kind;
    }

    Bytes shown() {
        return shown.get();
    }

    long normalizedHash() {
        return QueryNormalizer.hash(shown().array(), 0, shown().length(), false);
    }

    /**
     * An error's message, unless it may quote something that {@link #shown} leaves out. An error in the data quotes a value,
     * and one with a position quotes the text around that.
     */
    String shownMessage(String message, FailureKind failure) {
        Matcher position = POSITION.matcher(message);
        boolean isLocated = message.endsWith("^") && position.matches();
        if ((isLocated || failure == FailureKind.DATA)
                && (hasData || omitsRest || !shown().toString().equals(written()))) {
            return SecretMasking.HIDDEN + (isLocated ? position.group(1) : "");
        }
        return message;
    }
}
