package dev.penstock.internal.sql.parse;

import static dev.penstock.internal.base.type.SimpleType.STRING;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Recognizes the syntax of ClickHouse that no parser here reads, so that it is refused by name and not as a syntax error. It
 * is asked only after parsing has failed, so it cannot take a valid statement away.
 */
final class UnsupportedSyntax {
    /** How many tokens the patterns see at the start of the statement, and before the failure. */
    private static final int CONTEXT_TOKENS = 8;

    /**
     * @param pattern finds the syntax among tokens that are in upper case, each with a space after it. A string is one
     *     quote, a quoted name is an underscore, and {@code @} marks where parsing failed
     * @param feature its name, in which {@code $1} is the pattern's group
     */
    private record Shape(Pattern pattern, String feature) {
        Shape(String pattern, String feature) {
            this(Pattern.compile(pattern), feature);
        }

        Optional<String> find(String tokens) {
            Matcher match = pattern.matcher(tokens);
            return match.find()
                    ? Optional.of(feature.contains("$1") ? feature.replace("$1", match.group(1)) : feature)
                    : Optional.empty();
        }
    }

    private static final List<Shape> SHAPES = List.of(
            new Shape("\\( (?:@ |(?=\\w+ @))(EXPLAIN|DESCRIBE|SHOW) ", "$1 as a subquery"),
            new Shape("^@ (COMMIT|ROLLBACK|START TRANSACTION|WATCH|MOVE|EXECUTE AS) ", "$1"),
            new Shape("^(SET (?:TRANSACTION|TIME)) @ (?!= )", "$1"),
            new Shape("^SET \\w+ @ \\. ", "A setting with a dot in its name"),
            new Shape("^(SHOW CREATE (?:MASKING|QUOTA|FUNCTION|TEMPORARY)) .*@", "$1"),
            new Shape("^SHOW .*@ (WHERE|LIMIT) ", "SHOW with $1"),
            new Shape("^ATTACH .*@ (\\(|FROM|UUID|ENGINE|TO|AS) ", "ATTACH with a definition, a path or a conversion"),
            new Shape("^(SYSTEM (?:STOP|START) (?:PULLING|CLEANUP|LISTEN|REPLICATED|REDUCE|THREAD|VIRTUAL)) .*@", "$1"),
            new Shape(
                    "^SYSTEM (?:SYNC REPLICA|DROP FORMAT SCHEMA CACHE|DROP FILESYSTEM CACHE) .*@ (FROM|FOR|KEY|') ",
                    "Narrowing this SYSTEM statement with $1"),
            new Shape("^KILL @ (PART_MOVE_TO_SHARD) ", "KILL $1"),
            new Shape("^TRUNCATE TABLES @ FROM ", "TRUNCATE TABLES FROM"),
            new Shape("^RENAME @ (?!TABLE)\\S+ (TO|\\.) ", "RENAME without the word TABLE"),
            new Shape("^OPTIMIZE .*@ DRY RUN ", "OPTIMIZE with DRY RUN"),
            new Shape(
                    "^INSERT .*(?:\\( @ \\* |COLUMNS @ \\( )", "An asterisk or COLUMNS among the columns of an INSERT"),
            new Shape("^INSERT .*@ PARTITION BY ", "INSERT with PARTITION BY"),
            new Shape(
                    "^CREATE DATABASE .*@ (\\(|ORDER|TABLE|UUID) ",
                    "A database with engine arguments, keys, overrides or a UUID"),
            new Shape("^CREATE .*\\) AS @ \\w+ \\( ", "CREATE TABLE AS a table function"),
            new Shape("^ALTER .*REMOVE @ SETTINGS ", "Removing the SETTINGS of a column"),
            new Shape(
                    "^CREATE .*@ (AUTO_INCREMENT|COLLATE|BIDIRECTIONAL|LARGE OBJECT|NOT NULL|NULL) ",
                    "$1 at this place in a column"),
            new Shape("(?:@ PARALLEL|PARALLEL @) WITH ", "PARALLEL WITH"),
            new Shape("@ INTO OUTFILE ", "INTO OUTFILE"),
            new Shape("\\) (?:AS )?(?:\\w+ )?@ FINAL ", "FINAL after a subquery or a table function"),
            new Shape("@ (WITH (?:CUBE|ROLLUP)) ", "$1 together with another kind of subtotals"),
            new Shape("@ WITH FILL ", "WITH FILL in a window"),
            new Shape(", SETTINGS @ \\w+ = ", "SETTINGS among the arguments of a table function"),
            new Shape("USING (?:\\( )?(?:@ \\*|(?:\\w+ , )*\\w+ @ AS) ", "An asterisk or an alias in USING"),
            new Shape("@ PLACING ", "OVERLAY with PLACING"),
            new Shape("EXTRACT \\( (\\w+) @ FROM ", "EXTRACT of $1"),
            new Shape("\\b(TUPLE) @ [,)] ", "A Tuple without elements"));

    private UnsupportedSyntax() {}

    /** The name of the feature at which parsing failed, between the tokens that were taken and the next ones. */
    static Optional<String> find(List<Token> taken, List<Token> next) {
        int recent = Math.max(Math.min(CONTEXT_TOKENS, taken.size()), taken.size() - CONTEXT_TOKENS);
        String tokens = spell(taken.subList(0, Math.min(CONTEXT_TOKENS, recent)))
                + spell(taken.subList(recent, taken.size())) + "@ " + spell(next);
        return SHAPES.stream().flatMap(shape -> shape.find(tokens).stream()).findFirst();
    }

    private static String spell(List<Token> tokens) {
        return tokens.stream()
                .map(token -> switch (token.form()) {
                    case STRING -> "' ";
                    case QUOTED_NAME -> "_ ";
                    default -> token.text().toUpperCase(Locale.ROOT) + " ";
                })
                .collect(joining());
    }
}
