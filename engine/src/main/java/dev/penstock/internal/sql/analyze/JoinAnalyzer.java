package dev.penstock.internal.sql.analyze;

import static dev.penstock.internal.sql.function.BasicTerms.coalesce;
import static dev.penstock.internal.sql.function.BasicTerms.compare;
import static dev.penstock.spi.ErrorCode.INVALID_JOIN_ON_EXPRESSION;
import static dev.penstock.spi.ErrorCode.MULTIPLE_EXPRESSIONS_FOR_ALIAS;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.UNKNOWN_IDENTIFIER;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.error.Suggestions;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.analyze.step.JoinCondition;
import dev.penstock.internal.sql.analyze.step.ResolvedExpression;
import dev.penstock.internal.sql.analyze.step.SelectStage;
import dev.penstock.internal.sql.function.UnmatchedRowDefaults;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Identifier;
import dev.penstock.internal.sql.syntax.FromSource.JoinKind;
import dev.penstock.internal.sql.syntax.FromSource.JoinSource;
import dev.penstock.internal.sql.syntax.FromSource.Strictness;
import dev.penstock.internal.sql.syntax.Operator;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;

/** Plans one JOIN: its condition, and the columns that it gives. */
final class JoinAnalyzer {
    private static final Set<String> INEQUALITIES = Set.of("less", "lessOrEquals", "greater", "greaterOrEquals");

    /**
     * One side of the join. Its expressions are computed before the join, so that they are NULL in a row without a
     * match.
     */
    private static final class Side {
        private final AnalyzedFrom from;
        private final List<Assignment> computed = new ArrayList<>();
        private final Set<Long> variables = new HashSet<>();
        private FromColumns columns;

        Side(AnalyzedFrom from) {
            this.from = from;
            this.columns = from.columns().map(column -> column.withSameValues(this::hold));
        }

        private Term hold(Term term) {
            Assignment assignment =
                    term instanceof Variable variable ? new Assignment(variable, term) : Assignment.of(term);
            if (!(term instanceof Variable)) {
                computed.add(assignment);
            }
            variables.add(assignment.variable().id());
            return assignment.variable();
        }

        boolean gives(Term term) {
            Set<Long> read = term.traits().variables();
            return !read.isEmpty() && variables.containsAll(read);
        }

        List<String> listedNames() {
            return columns.listed(List.of()).orElseThrow().stream()
                    .map(SourceColumn::name)
                    .toList();
        }

        SourceColumn named(Identifier name) {
            return columns.find(name)
                    .orElseThrow(() -> name.place()
                            .error(
                                    UNKNOWN_IDENTIFIER,
                                    "Both sides of the join need the column " + SqlQuoting.name(name.dotted())
                                            + Suggestions.hint(name.dotted(), columns.names())))
                    .column();
        }

        Term convert(SourceColumn column, Type type) {
            SourceColumn converted = column.term().type().equals(type)
                    ? column
                    : column.withOtherValues(term -> hold(Casts.to(type, term)));
            columns = columns.map(each -> each.equals(column) ? converted : each);
            return converted.term();
        }

        /** A converted column may read another column of the same node, which DuckDB allows. */
        Relation relation() {
            return Extend.of(from.relation().get(), List.copyOf(computed));
        }
    }

    private final JoinSource join;
    private final Side left;
    private final Side right;
    private final OuterScope surroundings;
    private final Strictness strictness;
    private final boolean usesNulls;
    private final List<JoinCondition.Key> keys = new ArrayList<>();
    private final List<Term> others = new ArrayList<>();

    JoinAnalyzer(JoinSource join, AnalyzedFrom left, AnalyzedFrom right, OuterScope surroundings) {
        Settings settings = surroundings.context().settings();
        this.join = join;
        this.left = new Side(left);
        this.right = new Side(right);
        this.surroundings = surroundings;
        this.strictness = join.kind() == JoinKind.CROSS
                ? Strictness.ALL
                : Objects.requireNonNullElse(
                        join.strictness(), Strictness.valueOf(settings.get(QuerySettings.JOIN_STRICTNESS)));
        this.usesNulls = settings.get(QuerySettings.JOIN_USE_NULLS);
    }

    AnalyzedFrom analyze(Aliases aliases) {
        JoinKind kind = join.kind();
        surroundings.budget().spendOnJoin();
        if ((kind == JoinKind.FULL && strictness != Strictness.ALL)
                || (kind == JoinKind.RIGHT && strictness == Strictness.ASOF)) {
            throw join.place().error(NOT_IMPLEMENTED, strictness + " " + kind + " JOIN is not supported");
        }
        // The ANY INNER JOIN of ClickHouse's early releases keeps every left row that has a match.
        boolean isOldAny = strictness == Strictness.ANY
                && surroundings.context().settings().get(QuerySettings.OLD_ANY_JOIN);
        if (isOldAny && kind == JoinKind.RIGHT) {
            throw join.place()
                    .error(NOT_IMPLEMENTED, "ANY RIGHT JOIN with any_join_distinct_right_table_keys is not supported");
        }
        String alias = join.right().alias();
        if (alias != null && left.columns.hasTable(List.of(alias))) {
            throw join.place().error(MULTIPLE_EXPRESSIONS_FOR_ALIAS, "Two tables are called " + SqlQuoting.name(alias));
        }
        List<SourceColumn> using = (join.isNatural() ? commonNames() : join.using())
                .stream().map(name -> name.place().locating(() -> merge(name))).toList();
        if (join.on() != null) {
            ExpressionResolver resolver = new ExpressionResolver(
                    surroundings, left.columns.join(right.columns, List.of()), aliases.with(join.on()));
            join.on().conjuncts().forEach(conjunct -> addCondition(conjunct, resolver));
        }
        if (strictness == Strictness.ASOF && others.size() != 1) {
            throw needsInequality();
        }
        JoinCondition matching = new JoinCondition(
                kind, isOldAny && kind == JoinKind.INNER ? Strictness.SEMI : strictness, keys, others);
        return new AnalyzedFrom(
                padded(left, JoinKind.RIGHT).join(padded(right, JoinKind.LEFT), using),
                () -> matching.join(left.relation(), right.relation()),
                OptionalLong.empty(),
                left.from.first());
    }

    private List<Identifier> commonNames() {
        return left.listedNames().stream()
                .filter(right.listedNames()::contains)
                .distinct()
                .map(name -> new Identifier(List.of(name), join.place()))
                .toList();
    }

    private FromColumns padded(Side side, JoinKind lackingIn) {
        return join.kind() == lackingIn || join.kind() == JoinKind.FULL
                ? side.columns.map(
                        column -> column.withOtherValues(term -> UnmatchedRowDefaults.orDefault(term, usesNulls)))
                : side.columns;
    }

    /** A column of USING takes the common type on both sides. The last one is the inequality of an ASOF join. */
    private SourceColumn merge(Identifier name) {
        Type type = Supertypes.of(
                List.of(left.named(name).term().type(), right.named(name).term().type()));
        if (!left.named(name).term().type().equals(right.named(name).term().type())
                && QuerySettings.turnsAnalyzerOff(surroundings.context().settings())) {
            throw PenstockException.unsupported("With enable_analyzer = 0, USING columns of different types");
        }
        Term leftTerm = left.convert(left.named(name), type);
        Term rightTerm = right.convert(right.named(name), type);
        if (strictness == Strictness.ASOF
                && name.equals(join.using().get(join.using().size() - 1))) {
            others.add(compare(leftTerm, Operator.GREATER_OR_EQUALS, rightTerm));
        } else {
            keys.add(new JoinCondition.Key(leftTerm, rightTerm, false));
        }
        if (join.kind() == JoinKind.FULL) {
            return new SourceColumn(
                    name.dotted(),
                    () -> UnmatchedRowDefaults.orDefault(coalesce(type, leftTerm, rightTerm), usesNulls));
        }
        return (join.kind() == JoinKind.RIGHT ? right : left).named(name).withSameValues(term -> term);
    }

    private void addCondition(Expression conjunct, ExpressionResolver resolver) {
        Term whole = resolver.resolve(conjunct, SelectStage.ROW).condition(conjunct.place());
        String function =
                conjunct instanceof FunctionCall call && call.arguments().size() == 2 ? call.name() : "";
        boolean isEquality = function.equals("equals") || function.equals("isNotDistinctFrom");
        boolean isNearness = strictness == Strictness.ASOF && INEQUALITIES.contains(function);
        List<Term> sides = isEquality || isNearness
                ? acrossSides(ResolvedExpression.terms(resolver.resolveAll(conjunct.children(), SelectStage.ROW)))
                : List.of();
        if (sides.isEmpty() && strictness == Strictness.ASOF) {
            throw needsInequality();
        } else if (sides.isEmpty()) {
            others.add(whole);
        } else if (isNearness) {
            others.add(compare(sides.get(0), Operator.ofFunction(function).orElseThrow(), sides.get(1)));
        } else {
            int first = left.gives(sides.get(0)) ? 0 : 1;
            keys.add(new JoinCondition.Key(sides.get(first), sides.get(1 - first), !function.equals("equals")));
        }
    }

    /** The two terms in their common type, if they have one and each side gives one of them. Otherwise none. */
    private List<Term> acrossSides(List<Term> terms) {
        if (!(left.gives(terms.get(0)) && right.gives(terms.get(1)))
                && !(left.gives(terms.get(1)) && right.gives(terms.get(0)))) {
            return List.of();
        }
        return Supertypes.find(terms.stream().map(Term::type).toList())
                .map(type -> terms.stream().map(term -> Casts.to(type, term)).toList())
                .orElse(List.of());
    }

    private PenstockException needsInequality() {
        return join.place()
                .error(
                        INVALID_JOIN_ON_EXPRESSION,
                        "The ON of an ASOF join must be equalities and exactly one inequality, each between its two sides");
    }
}
