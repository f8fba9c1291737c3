package dev.penstock.internal.sql.parse;

import static dev.penstock.spi.ErrorCode.ILLEGAL_DIVISION;
import static dev.penstock.spi.ErrorCode.SAMPLING_NOT_SUPPORTED;
import static dev.penstock.spi.ErrorCode.SYNTAX_ERROR;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.FromSource.ArrayJoinSource;
import dev.penstock.internal.sql.syntax.FromSource.FunctionSource;
import dev.penstock.internal.sql.syntax.FromSource.JoinKind;
import dev.penstock.internal.sql.syntax.FromSource.JoinSource;
import dev.penstock.internal.sql.syntax.FromSource.NamedSource;
import dev.penstock.internal.sql.syntax.FromSource.QuerySource;
import dev.penstock.internal.sql.syntax.FromSource.Strictness;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.SampleClause;
import dev.penstock.internal.sql.syntax.SampleClause.Ratio;
import dev.penstock.internal.sql.syntax.SourcePosition;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads what follows FROM: tables, subqueries and table functions, and the joins between them. */
final class SourceParser {
    private static final Pattern SAMPLE_NUMBER =
            Pattern.compile("(\\d{1,40}(\\.\\d{0,40})?|\\.\\d{1,40})([eE][-+]?\\d{1,2})?");

    private final TokenStream tokens;
    private final ExpressionParser expressions;
    private final QueryParser queries;
    private List<Field> inputFields = List.of();

    SourceParser(TokenStream tokens, ExpressionParser expressions, QueryParser queries) {
        this.tokens = tokens;
        this.expressions = expressions;
        this.queries = queries;
    }

    FromSource joined() {
        return tokens.nested(() -> {
            FromSource source = single();
            for (FromSource longer = extend(source); longer != null; longer = extend(source)) {
                tokens.enterLevel();
                source = longer;
            }
            return source;
        });
    }

    FromSource single() {
        SourcePosition place = tokens.place();
        if (tokens.at("(")) {
            Query query = tokens.accept("( VALUES") ? values(place) : queries.parenthesized();
            String alias = expressions.alias();
            return new QuerySource(query, alias, alias == null ? List.of() : tokens.optionalList(tokens::name));
        }
        if (tokens.at("view ( SELECT") || tokens.at("view ( WITH")) {
            tokens.next();
            return new QuerySource(queries.parenthesized(), expressions.alias());
        }
        if (tokens.peek(1).is("(") || (tokens.peek(1).is(".") && tokens.peek(3).is("("))) {
            String name = tokens.dottedName();
            tokens.next();
            if (name.equals("input")) {
                readInputStructure();
            }
            FunctionCall call = new FunctionCall(name, List.of(), tokens.listUntil(")", expressions::aliased), place);
            if (name.equalsIgnoreCase("cluster") || name.equalsIgnoreCase("clusterAllReplicas")) {
                return new FunctionSource(call, expressions.alias(), tokens.accept("FINAL"), sample());
            }
            FromSource function = new FunctionSource(call, expressions.alias());
            if (tokens.at("SAMPLE") && !name.equals("merge")) {
                throw place.error(SAMPLING_NOT_SUPPORTED, "SAMPLE needs a MergeTree table that has SAMPLE BY");
            }
            tokens.refuseAfter("A table function with ", "FINAL", "SAMPLE");
            return function;
        }
        return new NamedSource(tokens.tableName(), expressions.alias(), tokens.accept("FINAL"), sample(), place);
    }

    private @Nullable SampleClause sample() {
        return tokens.accept("SAMPLE")
                ? new SampleClause(ratio(), tokens.accept("OFFSET") ? ratio() : Ratio.ZERO)
                : null;
    }

    private Ratio ratio() {
        Ratio dividend = decimal();
        if (!tokens.accept("/")) {
            return dividend;
        }
        SourcePosition place = tokens.place();
        Ratio divisor = decimal();
        if (divisor.isZero()) {
            throw place.error(ILLEGAL_DIVISION, "Division by zero in SAMPLE");
        }
        return dividend.dividedBy(divisor);
    }

    private Ratio decimal() {
        if (tokens.peek().form() != Token.Form.NUMBER
                || !SAMPLE_NUMBER.matcher(tokens.peek().text()).matches()) {
            throw tokens.expected("a share of the rows, such as 0.1 or 1/10, or a number of rows");
        }
        BigDecimal number = new BigDecimal(tokens.next().text());
        BigDecimal plain = number.setScale(Math.max(0, number.scale()));
        return new Ratio(plain.unscaledValue(), BigInteger.TEN.pow(plain.scale()));
    }

    List<Field> inputFields() {
        return inputFields;
    }

    /** The structure is needed before any analysis, since it tells that data follows the statement. No token is taken. */
    private void readInputStructure() {
        if (!inputFields.isEmpty()) {
            throw tokens.unsupported("A second call of the table function input");
        }
        if (tokens.peek().form() != Token.Form.STRING || tokens.peek().text().equals("auto")) {
            throw tokens.unsupported("The table function input without its columns in a string, such as 'id UInt64',");
        }
        if (!(Parser.type("Tuple(" + tokens.peek().text() + ")") instanceof TupleType tuple && tuple.isNamed())) {
            throw tokens.expected("a name and a type for each column");
        }
        inputFields = tuple.fields();
    }

    private Query values(SourcePosition place) {
        List<Expression> rows = tokens.listUntil(")", expressions::expression);
        return Query.Select.allFrom(
                new FunctionSource(new FunctionCall("SQLStandardValues", List.of(), rows, place), null));
    }

    private @Nullable FromSource extend(FromSource left) {
        if (tokens.at("SAMPLE")) {
            throw tokens.place()
                    .error(
                            SAMPLING_NOT_SUPPORTED,
                            "SAMPLE can only follow a table, not a subquery or a table function");
        }
        tokens.refuse("PASTE JOIN");
        SourcePosition place = tokens.place();
        boolean keepsEmpty = tokens.accept("LEFT ARRAY JOIN");
        if (keepsEmpty || tokens.acceptAny("ARRAY JOIN", "INNER ARRAY JOIN")) {
            return new ArrayJoinSource(left, keepsEmpty, tokens.commaSeparated(expressions::item));
        }
        // GLOBAL only says how shards exchange a table, so it does not change the result.
        boolean global = tokens.accept("GLOBAL");
        if (tokens.acceptAny(",", "CROSS JOIN")) {
            return new JoinSource(left, single(), JoinKind.CROSS, null, null, List.of(), place);
        }
        if (tokens.accept("NATURAL")) {
            JoinKind kind = kind().orElse(JoinKind.INNER);
            tokens.accept("OUTER");
            tokens.expect("JOIN");
            return new JoinSource(left, single(), kind, null, null, List.of(), place);
        }
        Strictness strictness = tokens.acceptOneOf(Strictness.values()).orElse(null);
        JoinKind kind = kind().orElse(null);
        if (!global && strictness == null && kind == null && !tokens.at("JOIN")) {
            return null;
        }
        tokens.accept("OUTER");
        strictness =
                strictness == null ? tokens.acceptOneOf(Strictness.values()).orElse(null) : strictness;
        tokens.accept("OUTER");
        tokens.expect("JOIN");
        boolean filters = strictness == Strictness.SEMI || strictness == Strictness.ANTI;
        if (filters && (kind == JoinKind.INNER || kind == JoinKind.FULL)) {
            throw place.error(SYNTAX_ERROR, "Syntax error: a SEMI or ANTI join must be LEFT or RIGHT");
        }
        kind = Objects.requireNonNullElse(kind, filters ? JoinKind.LEFT : JoinKind.INNER);
        FromSource right = single();
        return tokens.accept("ON")
                ? new JoinSource(left, right, kind, strictness, expressions.expression(), List.of(), place)
                : new JoinSource(left, right, kind, strictness, null, using(), place);
    }

    private List<Identifier> using() {
        if (!tokens.accept("USING")) {
            throw tokens.expected("ON or USING");
        }
        return tokens.maybeParenthesized(() -> tokens.commaSeparated(() -> {
            SourcePosition place = tokens.place();
            return new Identifier(List.of(tokens.dottedName()), place);
        }));
    }

    private Optional<JoinKind> kind() {
        return tokens.acceptOneOf(JoinKind.INNER, JoinKind.LEFT, JoinKind.RIGHT, JoinKind.FULL);
    }
}
