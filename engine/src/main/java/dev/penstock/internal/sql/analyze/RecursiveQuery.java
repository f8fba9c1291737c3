package dev.penstock.internal.sql.analyze;

import static dev.penstock.spi.ErrorCode.NO_COMMON_TYPE;
import static dev.penstock.spi.ErrorCode.TOO_DEEP_RECURSION;
import static java.util.Objects.requireNonNull;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Supertypes;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.optimize.Optimizer;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.FromSource;
import dev.penstock.internal.sql.syntax.Query;
import dev.penstock.internal.sql.syntax.Query.LimitClause;
import dev.penstock.internal.sql.syntax.Query.NamedQuery;
import dev.penstock.internal.sql.syntax.Query.SetOperation;
import dev.penstock.internal.sql.syntax.Query.SetOperator;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.spi.SqlQuoting;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** A query of WITH RECURSIVE. It runs while the statement is planned, each step over the rows of the one before. */
final class RecursiveQuery {
    private static final int MAXIMUM_STEPS = 1000;
    private static final int MAXIMUM_ROWS = 1_000_000;
    private static final int MAXIMUM_WIDENINGS = 10;

    private final NamedQuery named;
    private final OuterScope surroundings;
    private boolean readsItself;

    RecursiveQuery(NamedQuery named, OuterScope surroundings) {
        this.named = named;
        this.surroundings = surroundings;
    }

    /** The LIMIT of a SELECT that only passes on the first rows of one source, by that source's name. */
    static Map<String, Long> wantedRows(Query.Select select) {
        boolean onlyPassesOn = !select.distinct()
                && select.expressions().count() == select.items().size()
                && select.items().stream()
                        .allMatch(item -> item instanceof Expression.Identifier
                                || (item instanceof Expression.Asterisk all && all.isPlain()))
                && select.limit().offset() == null;
        return onlyPassesOn
                        && select.from() instanceof FromSource.NamedSource source
                        && select.limit().count() instanceof Expression.Literal limit
                        && limit.value() instanceof BigInteger count
                        && count.bitLength() < Long.SIZE
                ? Map.of(source.name().table(), count.longValue())
                : Map.of();
    }

    /** It stops after the step that gives the wanted number of rows. */
    Plan plan(long wantedRows) {
        if (!(named.query() instanceof SetOperation written)) {
            return planned(named.query());
        }
        SetOperation union = withLimitedBranches(written, wantedRows);
        Plan start = planned(union.branches().get(0));
        List<Field> fields = widened(union, start.fields());
        if (!readsItself) {
            return planned(union);
        }
        if (union.operator() != SetOperator.UNION || union.distinct()) {
            throw PenstockException.unsupported("A recursive query that is not a UNION ALL");
        }

        List<List<Object>> all = new ArrayList<>();
        List<List<Object>> last = rows(start, fields);
        for (int steps = 0; !last.isEmpty(); steps++) {
            all.addAll(last);
            if (all.size() >= wantedRows) {
                break;
            }
            if (steps == MAXIMUM_STEPS || all.size() > MAXIMUM_ROWS) {
                throw new PenstockException(
                        TOO_DEEP_RECURSION,
                        "The recursive query %s goes on beyond %d steps or %d rows. Give it a condition that ends it"
                                .formatted(SqlQuoting.name(named.name()), MAXIMUM_STEPS, MAXIMUM_ROWS));
            }
            last = rows(step(union, fields, last), fields);
        }
        return Plan.scanning(fields, Block.ofRows(fields, all));
    }

    /** No branch of a UNION ALL need give more than the wanted rows. That ends a recursive query inside a branch, too. */
    private static SetOperation withLimitedBranches(SetOperation union, long wantedRows) {
        if (wantedRows > MAXIMUM_ROWS || union.operator() != SetOperator.UNION || union.distinct()) {
            return union;
        }
        LimitClause limit = new LimitClause(
                new Expression.Literal(BigInteger.valueOf(wantedRows), SourcePosition.NOWHERE), null, List.of(), false);
        return new SetOperation(
                SetOperator.UNION,
                false,
                union.branches().stream()
                        .map(branch -> branch instanceof Query.Select select
                                        && select.limit().equals(LimitClause.NONE)
                                ? select.withLimit(limit)
                                : branch)
                        .toList());
    }

    private Plan planned(Query query) {
        return QueryAnalyzer.renamed(QueryAnalyzer.analyze(query, surroundings), named.columns());
    }

    /** Widens the column types until they can hold the values that a recursive step produces. */
    private List<Field> widened(SetOperation union, List<Field> first) {
        List<Field> fields = first;
        for (int round = 0; round < MAXIMUM_WIDENINGS; round++) {
            List<Field> given = fields;
            List<Field> made = step(union, given, List.of()).fields();
            if (made.size() != given.size()) {
                throw QueryAnalyzer.unevenBranches(union);
            }
            fields = IntStream.range(0, given.size())
                    .mapToObj(i -> new Field(
                            given.get(i).name(),
                            Supertypes.of(
                                    List.of(given.get(i).type(), made.get(i).type()))))
                    .toList();
            if (fields.equals(given)) {
                return fields;
            }
        }
        throw new PenstockException(
                NO_COMMON_TYPE,
                "The types of the recursive query " + SqlQuoting.name(named.name())
                        + " keep growing. Fix them with CAST");
    }

    private Plan step(SetOperation union, List<Field> fields, List<List<Object>> last) {
        Query rest = new SetOperation(
                SetOperator.UNION,
                false,
                union.branches().subList(1, union.branches().size()));
        OuterScope reading = surroundings.enterSelect(union.first()).withQueries(named.name(), () -> {
            readsItself = true;
            return Plan.scanning(fields, Block.ofRows(fields, last));
        });
        return surroundings.budget().spendOnStep(() -> QueryAnalyzer.analyze(rest, reading));
    }

    private List<List<Object>> rows(Plan plan, List<Field> fields) {
        TupleType type = new TupleType(fields.stream().map(Field::type).toList(), List.of());
        Term row = Terms.tuple(
                type,
                IntStream.range(0, fields.size())
                        .mapToObj(i ->
                                Casts.to(fields.get(i).type(), plan.variables().get(i)))
                        .toList());
        Relation bounded = new Limit(
                Optimizer.optimize(plan, surroundings.context()).relation(), 0, OptionalLong.of(MAXIMUM_ROWS + 1L));
        Term array = BasicTerms.collect(
                new Subplan(type, Plan.of(bounded, List.of(row)).relation()));
        return ((List<?>) requireNonNull(surroundings.context().evaluate(array)))
                .stream()
                        .<List<Object>>map(values -> new ArrayList<>((List<?>) values))
                        .toList();
    }
}
