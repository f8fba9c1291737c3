package dev.penstock.internal.parse;

import static dev.penstock.internal.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.internal.error.ErrorCode.SYNTAX_ERROR;
import static dev.penstock.internal.error.ErrorCode.TOO_BIG_AST;
import static dev.penstock.internal.error.ErrorCode.TOO_DEEP_RECURSION;

import dev.penstock.internal.column.Bytes;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.parse.Token.Form;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Place;
import dev.penstock.internal.syntax.TableName;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** The position of the parsers in one statement. Keywords are given as phrases, such as {@code "IF NOT EXISTS"}. */
final class Tokens {
    private final Bytes text;
    private final Lexer lexer;
    private final List<Token> read = new ArrayList<>();
    private int position;
    private int depth;
    private int repeatedElements;

    Tokens(Bytes text, boolean truncated) {
        this.text = text;
        this.lexer = new Lexer(text, truncated);
    }

    Token peek() {
        return peek(0);
    }

    Token peek(int ahead) {
        while (read.size() <= position + ahead) {
            read.add(lexer.next());
        }
        return read.get(position + ahead);
    }

    Token next() {
        Token token = peek();
        position++;
        return token;
    }

    /** The byte after the last token taken. */
    int endOfPrevious() {
        return read.get(position - 1).end();
    }

    Place place() {
        return new Place(text, peek().start());
    }

    boolean at(String phrase) {
        int ahead = 0;
        for (int start = 0; start < phrase.length(); ahead++) {
            int space = phrase.indexOf(' ', start);
            int end = space < 0 ? phrase.length() : space;
            if (!peek(ahead).is(phrase.substring(start, end))) {
                return false;
            }
            start = end + 1;
        }
        return true;
    }

    boolean accept(String phrase) {
        if (!at(phrase)) {
            return false;
        }
        position +=
                1 + (int) phrase.chars().filter(character -> character == ' ').count();
        return true;
    }

    boolean acceptAny(String... phrases) {
        return Arrays.stream(phrases).anyMatch(this::accept);
    }

    void expect(String phrase) {
        if (!accept(phrase)) {
            throw expected(phrase);
        }
    }

    void expectEnd() {
        if (peek().form() != Form.END) {
            throw expected("the end of the statement");
        }
    }

    /** Refuses ClickHouse syntax that starts with one of the phrases. */
    void refuse(String... phrases) {
        for (String phrase : phrases) {
            if (at(phrase)) {
                throw unsupported(phrase);
            }
        }
    }

    String name() {
        if (!peek().isName() || peek().value().length() == 0) {
            throw expected("a name");
        }
        return next().text();
    }

    /** A name such as {@code a.b}, as one. */
    String dottedName() {
        StringBuilder name = new StringBuilder(name());
        while (accept(".")) {
            name.append('.').append(name());
        }
        return name.toString();
    }

    TableName tableName() {
        String first = name();
        return accept(".") ? new TableName(first, name()) : new TableName(null, first);
    }

    String string() {
        if (peek().form() != Form.STRING) {
            throw expected("a string in single quotes");
        }
        return next().text();
    }

    int integer() {
        boolean negative = accept("-");
        if (peek().form() != Form.NUMBER || !peek().text().matches("[0-9]{1,9}")) {
            throw expected("a whole number");
        }
        int number = Integer.parseInt(next().text());
        return negative ? -number : number;
    }

    <T> List<T> commaSeparated(Supplier<T> element) {
        List<T> elements = new ArrayList<>();
        do {
            elements.add(element.get());
        } while (accept(","));
        return List.copyOf(elements);
    }

    /** The elements up to and with the closing symbol. There may be none, and a comma after the last. */
    <T> List<T> until(String closing, Supplier<T> element) {
        List<T> elements = new ArrayList<>();
        while (!accept(closing)) {
            elements.add(element.get());
            if (!accept(",") && !at(closing)) {
                throw expected("a comma or " + closing);
            }
        }
        return List.copyOf(elements);
    }

    /** Parses one level further in, and comes back out of all the levels that this entered. */
    <T> T nested(Supplier<T> parser) {
        int outer = depth;
        deepen();
        T result = parser.get();
        depth = outer;
        return result;
    }

    /** Counts a level of the tree that the parser builds by looping rather than by recursion. */
    void deepen() {
        if (++depth > Parser.MAXIMUM_DEPTH) {
            throw place().error(
                            TOO_DEEP_RECURSION,
                            "The statement nests more than " + Parser.MAXIMUM_DEPTH + " levels deep");
        }
    }

    /** Counts an expression that the tree holds twice. Nesting such forms would double the tree at each level. */
    void countRepeated(Expression expression) {
        if (++repeatedElements > Parser.MAXIMUM_ELEMENTS) {
            throw place().error(
                            TOO_BIG_AST, "The statement expands to more than " + Parser.MAXIMUM_ELEMENTS + " elements");
        }
        expression.children().forEach(this::countRepeated);
    }

    PenstockException expected(String what) {
        String found = peek().form() == Form.END ? ", but the statement ends" : "";
        return place().error(SYNTAX_ERROR, "Syntax error: expected " + what + found);
    }

    PenstockException unsupported(String feature) {
        return place().error(NOT_IMPLEMENTED, feature + " is not supported");
    }
}
