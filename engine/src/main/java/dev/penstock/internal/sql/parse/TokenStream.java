package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.BAD_DATABASE_FOR_TEMPORARY_TABLE;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;
import static dev.penstock.spi.ErrorCode.TOO_BIG_AST;
import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;
import static dev.penstock.spi.ErrorCode.UNKNOWN_QUERY_PARAMETER;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.sql.parse.Token.Form;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.SqlQuoting;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The tokens of one statement, and the position that its parsers share. Keywords are given as phrases, such as {@code
 * "IF NOT EXISTS"}.
 */
final class TokenStream {
    private static final int MAXIMUM_SUBSTITUTED_CHARACTERS = 8 << 20;
    private static final List<Predicate<Token>> IDENTIFIER_PARAMETER =
            List.of(Token::isName, token -> token.is(":"), token -> token.is("Identifier"), token -> token.is("}"));

    private static final List<String> CLAUSES = List.of(
            "FROM",
            "JOIN",
            "WHERE",
            "GROUP BY",
            "HAVING",
            "ORDER BY",
            "LIMIT",
            "UNION",
            "SETTINGS",
            "FORMAT",
            "ENGINE",
            "PARTITION BY");

    private final Bytes text;
    private final Lexer lexer;
    private final Map<String, String> parameters;
    private final List<Token> read = new ArrayList<>();
    private boolean keepsPlaceholders;
    private Function<Expression.FunctionCall, Expression> expansion = call -> call;
    private @Nullable String cluster;
    private int position;
    private int depth;
    private int repeatedElements;
    private int substitutedCharacters;

    TokenStream(Bytes text, boolean truncated, Map<String, String> parameters) {
        this.parameters = parameters;
        this.text = text;
        this.lexer = new Lexer(text, truncated);
    }

    Token peek() {
        return peek(0);
    }

    Token peek(int ahead) {
        while (read.size() <= position + ahead) {
            read.add(lexer.next());
            if (read.get(read.size() - 1).is("{")) {
                readParameter();
            }
        }
        return read.get(position + ahead);
    }

    /** {@code {name:Identifier}} becomes one name, so that it can stand wherever a name can. */
    private void readParameter() {
        int first = read.size() - 1;
        for (Predicate<Token> fits : IDENTIFIER_PARAMETER) {
            read.add(lexer.next());
            if (!fits.test(read.get(read.size() - 1))) {
                return;
            }
        }
        List<Token> parts = read.subList(first, read.size());
        SourcePosition place = new SourcePosition(text, parts.get(0).start());
        Token name = new Token(
                Form.QUOTED_NAME,
                Bytes.of(parameter(parts.get(1).text(), place)),
                place.offset(),
                parts.get(parts.size() - 1).end());
        parts.clear();
        read.add(name);
    }

    /** From here on, parameters stay in the statement and take no values. */
    void keepPlaceholders() {
        keepsPlaceholders = true;
    }

    /** Forgets what held only for the statement before PARALLEL WITH. */
    void beginNextStatement() {
        keepsPlaceholders = false;
        cluster = null;
    }

    /** From here on, each call that is written with its name is replaced by what the function makes of it. */
    void expandCalls(Function<Expression.FunctionCall, Expression> expansion) {
        this.expansion = expansion;
    }

    Expression expanded(Expression.FunctionCall call) {
        return expansion.apply(call);
    }

    boolean keepsPlaceholders() {
        return keepsPlaceholders;
    }

    String parameter(String name, SourcePosition place) {
        String value = parameters.get(name);
        if (value == null) {
            throw place.error(
                    UNKNOWN_QUERY_PARAMETER,
                    "Query parameter " + SqlQuoting.name(name) + " has no value. Give it as the setting param_" + name
                            + Suggestions.hint(name, parameters.keySet()));
        }
        substitutedCharacters += value.length();
        if (substitutedCharacters > MAXIMUM_SUBSTITUTED_CHARACTERS) {
            throw place.error(
                    TOO_BIG_AST,
                    "The parameters of a statement may add " + MAXIMUM_SUBSTITUTED_CHARACTERS + " characters to it");
        }
        return value;
    }

    /** Takes a list in brackets of any kind, as its text. */
    Bytes bracketed() {
        int start = peek().start();
        int open = 0;
        do {
            if (peek().form() == Form.END) {
                throw expected("a closing bracket");
            }
            Token token = next();
            open += token.is("[") || token.is("(") || token.is("{")
                    ? 1
                    : token.is("]") || token.is(")") || token.is("}") ? -1 : 0;
        } while (open > 0);
        return new Bytes(Arrays.copyOfRange(text.array(), start, endOfPrevious()));
    }

    /** Runs a parser, and gives the tokens that it took with canonical spacing. */
    Bytes spelling(Runnable parser) {
        int first = position;
        parser.run();
        ByteArrayOutputStream spelled = new ByteArrayOutputStream();
        for (int i = first; i < position; i++) {
            Token token = read.get(i);
            Token previous = read.get(i - 1);
            boolean joined = previous.is("(")
                    || previous.is("-")
                    || previous.is(".")
                    || Stream.of("(", ")", ",", ".").anyMatch(token::is);
            if (i > first && !joined) {
                spelled.write(' ');
            }
            if (token.form() == Form.QUOTED_NAME) {
                spelled.writeBytes(Bytes.of(SqlQuoting.name(token.text())).array());
            } else {
                spelled.write(text.array(), token.start(), token.end() - token.start());
            }
        }
        return new Bytes(spelled.toByteArray());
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

    SourcePosition place() {
        return new SourcePosition(text, peek().start());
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
        return acceptOneOf(phrases).isPresent();
    }

    /** Takes the first of some phrases, or of some enum constants by their names, that stands here. */
    @SafeVarargs
    final <T> Optional<T> acceptOneOf(T... choices) {
        return Arrays.stream(choices)
                .filter(choice -> accept(choice.toString()))
                .findFirst();
    }

    void expect(String phrase) {
        if (!accept(phrase)) {
            throw expected(phrase);
        }
    }

    void expectEnd() {
        if (peek().form() != Form.END) {
            throw expected("the end of the statement" + nearClause());
        }
    }

    /** A hint for a misspelled keyword. It may be the next word, or the previous one if that was read as an alias. */
    private String nearClause() {
        return Stream.of(peek(), read.get(Math.max(0, position - 1)))
                .filter(token -> token.form() == Form.WORD && CLAUSES.stream().noneMatch(token::is))
                .flatMap(token -> CLAUSES.stream()
                        .filter(clause -> !Suggestions.hint(token.text(), List.of(clause.replace(" BY", "")))
                                .isEmpty()))
                .findFirst()
                .map(clause -> ". Maybe you meant " + clause)
                .orElse("");
    }

    /** Takes {@code ON CLUSTER name}, if it stands here. */
    void acceptCluster() {
        if (accept("ON CLUSTER")) {
            cluster = peek().isName() ? name() : string();
        }
    }

    @Nullable
    String cluster() {
        return cluster;
    }

    /** Refuses ClickHouse syntax that starts with one of the phrases. */
    void refuse(String... phrases) {
        refuseAfter("", phrases);
    }

    /** As {@link #refuse}, where the error also names the words before the phrase. */
    void refuseAfter(String words, String... phrases) {
        for (String phrase : phrases) {
            if (at(phrase)) {
                throw unsupported(words + phrase);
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

    /** Takes the word TEMPORARY, if TABLE follows it. */
    boolean acceptTemporary() {
        return at("TEMPORARY TABLE") && accept("TEMPORARY");
    }

    TableName tableName(boolean isTemporary) {
        SourcePosition place = place();
        TableName name = tableName();
        if (isTemporary && name.database() != null) {
            throw place.error(BAD_DATABASE_FOR_TEMPORARY_TABLE, "A temporary table is in no database. Leave that out");
        }
        return isTemporary ? name.in(TableName.TEMPORARY) : name;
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

    /** Reads a comma-separated list and its closing symbol. The list may be empty, and may end with a comma. */
    <T> List<T> listUntil(String closing, Supplier<T> element) {
        List<T> elements = new ArrayList<>();
        while (!accept(closing)) {
            elements.add(element.get());
            if (!accept(",") && !at(closing)) {
                throw expected("a comma or " + closing);
            }
        }
        return List.copyOf(elements);
    }

    /** Reads a list in parentheses if one stands here, and else gives an empty list. */
    <T> List<T> optionalList(Supplier<T> element) {
        return accept("(") ? listUntil(")", element) : List.of();
    }

    <T> T parenthesized(Supplier<T> parser) {
        expect("(");
        T result = parser.get();
        expect(")");
        return result;
    }

    /** Reads something that may stand in parentheses. */
    <T> T maybeParenthesized(Supplier<T> parser) {
        return at("(") ? parenthesized(parser) : parser.get();
    }

    /** Runs the parser one nesting level deeper, and then restores the depth. */
    <T> T nested(Supplier<T> parser) {
        int outer = depth;
        enterLevel();
        T result = parser.get();
        depth = outer;
        return result;
    }

    /** Counts a level of the tree that the parser builds by looping rather than by recursion. */
    void enterLevel() {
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

    /** A syntax error, or a refusal by name if what stands here is known to be valid in ClickHouse. */
    PenstockException expected(String what) {
        List<Token> next = List.of(peek(), peek(1));
        Optional<String> feature = UnsupportedSyntax.find(read.subList(0, position), next);
        if (feature.isPresent()) {
            return unsupported(feature.get());
        }
        String found = peek().form() == Form.END ? ", but the statement ends" : "";
        return place().error(SYNTAX_ERROR, "Syntax error: expected " + what + found);
    }

    /** The error after a statement's first word. Any other name may be a ClickHouse feature, and is refused as one. */
    PenstockException unknownAfter(String verb, String expected) {
        return peek().isName() ? unsupported(verb + " " + peek().text()) : expected(expected);
    }

    PenstockException unsupported(String feature) {
        return place().error(NOT_IMPLEMENTED, feature + " is not supported");
    }
}
