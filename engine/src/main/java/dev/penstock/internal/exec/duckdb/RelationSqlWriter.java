package dev.penstock.internal.exec.duckdb;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.spi.ErrorCode.TOO_BIG_AST;
import static java.util.stream.Collectors.joining;

import dev.penstock.PenstockException;
import dev.penstock.internal.exec.compute.JavaAggregation;
import dev.penstock.internal.exec.duckdb.vector.DuckDbLiterals;
import dev.penstock.internal.exec.duckdb.vector.DuckDbTypes;
import dev.penstock.internal.exec.remote.RemoteScans;
import dev.penstock.internal.exec.shred.PathPushdown;
import dev.penstock.internal.sql.plan.Plan;
import dev.penstock.internal.sql.plan.ReadReport;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Aggregate;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.BlockScan;
import dev.penstock.internal.sql.plan.Relation.Distinct;
import dev.penstock.internal.sql.plan.Relation.Extend;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.Relation.FirstOfGroup;
import dev.penstock.internal.sql.plan.Relation.IntersectOrExcept;
import dev.penstock.internal.sql.plan.Relation.Join;
import dev.penstock.internal.sql.plan.Relation.Limit;
import dev.penstock.internal.sql.plan.Relation.Numbers;
import dev.penstock.internal.sql.plan.Relation.PartScan;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Relation.PrunableScan;
import dev.penstock.internal.sql.plan.Relation.Reuse;
import dev.penstock.internal.sql.plan.Relation.Reused;
import dev.penstock.internal.sql.plan.Relation.RowPosition;
import dev.penstock.internal.sql.plan.Relation.Sort;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Relation.TableRead;
import dev.penstock.internal.sql.plan.Relation.Unnest;
import dev.penstock.internal.sql.plan.Relation.Window;
import dev.penstock.internal.sql.plan.Relations;
import dev.penstock.internal.sql.plan.SortOrders;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Subplan;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.UsedVariables;
import dev.penstock.internal.sql.plan.WindowSpec;
import dev.penstock.spi.RowsAndBytes;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes relations as DuckDB SQL. Every relation is a whole SELECT, with a column for each of its variables. */
final class RelationSqlWriter {
    private static final int MAXIMUM_SQL_CHARACTERS = 32 << 20;

    private final JavaInputs inputs;
    private final TermSqlWriter terms;
    private final TermSqlWriter orderKeepingTerms;
    private final List<String> subqueries = new ArrayList<>();
    private final List<ReadReport> reads = new ArrayList<>();
    private final UsedVariables used = new UsedVariables();
    private RowsAndBytes generated = RowsAndBytes.NONE;
    private int aggregateCount;
    private int correlatedDepth;

    RelationSqlWriter(JavaInputs inputs) {
        this.inputs = inputs;
        this.terms = new TermSqlWriter(this, inputs, false);
        this.orderKeepingTerms = new TermSqlWriter(this, inputs, true);
    }

    static String bounded(String sql) {
        if (sql.length() > MAXIMUM_SQL_CHARACTERS) {
            throw new PenstockException(TOO_BIG_AST, "The query is too large to execute. Split it into subqueries");
        }
        return sql;
    }

    String write(Plan plan) {
        List<Variable> variables = plan.variables();
        used.add(plan.relation(), variables);
        String query = select(IntStream.range(0, variables.size())
                        .mapToObj(i -> "CAST(%s AS %s) AS c%s"
                                .formatted(
                                        TermSqlWriter.name(variables.get(i)),
                                        DuckDbTypes.of(variables.get(i).type()),
                                        i)))
                + from(prepared(plan.relation(), variables));
        return bounded(subqueries.isEmpty() ? query : "WITH " + String.join(", ", subqueries) + " " + query);
    }

    private static Relation prepared(Relation relation, List<Variable> outputs) {
        return RemoteScans.withoutUnusedColumns(PathPushdown.apply(relation, outputs), outputs);
    }

    /** How much the SQL written so far reads from parts and from ranges of numbers. */
    RowsAndBytes source() {
        return reads.stream().map(read -> read.size(used)).reduce(generated, RowsAndBytes::plus);
    }

    /** How many GROUP BY clauses with keys the SQL written so far has, plus the aggregates in them. */
    int aggregateCount() {
        return aggregateCount;
    }

    /** An uncorrelated subquery goes into WITH, because its text may be repeated and a block can be scanned only once. */
    String subquery(Subplan subplan) {
        List<Variable> outputs = Relations.columns(subplan.relation()).toList();
        used.add(subplan.relation(), outputs);
        Relation relation = prepared(subplan.relation(), outputs);
        if (!subplan.outerVariables().isEmpty()) {
            correlatedDepth++;
            String correlated = write(relation);
            correlatedDepth--;
            return "(" + correlated + ")";
        }
        String sql = write(relation);
        String name = "subquery" + subqueries.size();
        subqueries.add(name + " AS MATERIALIZED (" + sql + ")");
        return "(FROM " + name + ")";
    }

    private String write(Relation relation) {
        if (relation instanceof BlockScan scan) {
            if (scan.block().rowCount() == 0) {
                return noRows(scan.variables());
            }
            return scan.variables().isEmpty()
                    ? "SELECT 0 FROM range(" + scan.block().rowCount() + ")"
                    : "SELECT * FROM " + inputs.register(scan);
        }
        if (relation instanceof Relation.StreamScan scan) {
            return "SELECT * FROM " + inputs.register(scan);
        }
        if (relation instanceof TableRead read) {
            reads.add(read.report());
            return write(read.input());
        }
        if (relation instanceof PartScan scan) {
            return parts(scan);
        }
        if (relation instanceof Numbers numbers) {
            if (numbers.count() < Long.MAX_VALUE / Long.BYTES) {
                generated = generated.plus(new RowsAndBytes(numbers.count(), numbers.count() * Long.BYTES));
            }
            return "SELECT CAST(range AS UBIGINT) + %s AS %s FROM range(%s)"
                    .formatted(
                            DuckDbLiterals.of(UINT64, numbers.first()),
                            TermSqlWriter.name(numbers.variable()),
                            numbers.count());
        }
        if (relation instanceof Filter filter) {
            return "SELECT *" + from(filter.input()) + " WHERE "
                    + termsOf(filter).condition(filter.condition());
        }
        if (relation instanceof Project project) {
            return select(assignments(project.assignments(), termsOf(project))) + from(project.input());
        }
        if (relation instanceof Extend || relation instanceof Window || relation instanceof RowPosition) {
            Relation.Unary step = (Relation.Unary) relation;
            return select(Stream.concat(Stream.of("*"), assignments(step.assignments(), termsOf(step))))
                    + from(step.input());
        }
        if (relation instanceof Relation.Barrier barrier) {
            // DuckDB moves no filter below a volatile column. A LIMIT would do too, but keeps the scan on one thread.
            return select(barrier.variables().stream()
                            .map(TermSqlWriter::name)
                            .map(name -> "CASE WHEN random() >= 0 THEN " + name + " END AS " + name))
                    + from(barrier.input());
        }
        if (relation instanceof Unnest unnest) {
            return select(Stream.concat(
                            Stream.of("*"),
                            unnest.assignments().stream()
                                    .map(array -> "unnest(" + termsOf(unnest).value(array.term()) + ") AS "
                                            + TermSqlWriter.name(array.variable()))))
                    + from(unnest.input());
        }
        if (relation instanceof Aggregate aggregate) {
            return aggregate(aggregate);
        }
        if (relation instanceof Join join) {
            return join(join);
        }
        if (relation instanceof Distinct distinct) {
            return "SELECT DISTINCT *" + from(distinct.input());
        }
        if (relation instanceof FirstOfGroup first) {
            return numbered(first.input(), first.keys(), first.order()) + " = 1";
        }
        if (relation instanceof Relation.LimitBy limit) {
            return numbered(limit.input(), limit.keys(), limit.order()) + " - 1 BETWEEN " + limit.offset() + " AND "
                    + (limit.end() - 1);
        }
        if (relation instanceof Sort sort) {
            return "SELECT *" + from(sort.input()) + terms.orderBy(inClickHouseOrder(sort.keys()));
        }
        if (relation instanceof Limit limit) {
            return limit(limit);
        }
        if (relation instanceof Reuse reuse) {
            return "WITH reused" + reuse.name().id() + " AS MATERIALIZED (" + write(reuse.rows()) + ") SELECT *"
                    + from(reuse.body());
        }
        if (relation instanceof Reused reused) {
            return "SELECT * FROM reused" + reused.id();
        }
        checkArgument(!(relation instanceof PrunableScan), "The plan has not been optimized");
        String operator = relation instanceof IntersectOrExcept compare
                ? (compare.keepsShared() ? " INTERSECT " : " EXCEPT ") + (compare.distinct() ? "" : "ALL ")
                : " UNION ALL ";
        return relation.children().stream()
                .map(input -> "(" + write(input) + ")")
                .collect(joining(operator));
    }

    /** The start of a SELECT that ends with a condition on each row's number in its group. */
    private String numbered(Relation input, List<Term> keys, List<SortKey> order) {
        return "SELECT *" + from(input) + " QUALIFY row_number()"
                + terms.over(new WindowSpec(keys, inClickHouseOrder(order)));
    }

    /** The limit goes below a projection. With an OFFSET, DuckDB would otherwise compute values for rows that it drops. */
    private String limit(Limit limit) {
        if (limit.input() instanceof Project project && !Relations.hasSubquery(project)) {
            return write(new Project(new Limit(project.input(), limit.offset(), limit.count()), project.assignments()));
        }
        String input = limit.input() instanceof Sort ? write(limit.input()) : "SELECT *" + from(limit.input());
        return input + (limit.count().isPresent() ? " LIMIT " + limit.count().getAsLong() : "") + " OFFSET "
                + limit.offset();
    }

    private String aggregate(Aggregate aggregate) {
        String input = from(aggregate.input());
        // Numbering the rows keeps them on one thread, so that groupArray and any see them in their order.
        if (isSorted(aggregate.input()) || needsOrder(aggregate)) {
            input = " FROM (SELECT *" + input + " QUALIFY row_number() OVER () > 0)";
        }
        if (!JavaAggregation.isNeededFor(aggregate)) {
            return groupBy(aggregate, input);
        }
        if (correlatedDepth > 0) {
            // DuckDB adds the outer query's columns to the keys.
            return groupBy(JavaAggregation.overLists(aggregate), input);
        }
        JavaAggregation inJava = inputs.register(aggregate);
        for (List<Assignment> step : inJava.inputSteps()) {
            input = " FROM (" + select(Stream.concat(Stream.of("*"), assignments(step, terms))) + input + ")";
        }
        return groupBy(
                inJava.rewritten(),
                input
                        + inJava.rowFilter()
                                .map(filter -> " WHERE " + terms.condition(filter))
                                .orElse(""));
    }

    private String groupBy(Aggregate aggregate, String input) {
        String keys = IntStream.rangeClosed(1, aggregate.keys().size())
                .mapToObj(Integer::toString)
                .collect(joining(", "));
        if (!aggregate.sets().isEmpty()) {
            keys = aggregate.sets().stream()
                    .map(set -> set.stream().map(terms::value).collect(joining(", ", "(", ")")))
                    .collect(joining(", ", "GROUPING SETS (", ")"));
        }
        int before = terms.volatileCount();
        String columns = select(assignments(aggregate.assignments(), terms));
        aggregateCount += aggregate.keys().isEmpty() ? 0 : 1 + terms.volatileCount() - before;
        return columns + input + " GROUP BY " + (keys.isEmpty() ? "()" : keys);
    }

    private static boolean needsOrder(Aggregate aggregate) {
        return Relations.isOrdered(aggregate.input())
                && Relations.terms(aggregate).anyMatch(term -> term.traits().isOrderSensitive());
    }

    private static boolean isSorted(Relation relation) {
        if (relation instanceof Project project) {
            return isSorted(project.input());
        }
        if (relation instanceof Filter filter) {
            return isSorted(filter.input());
        }
        return relation instanceof Limit limit ? isSorted(limit.input()) : relation instanceof Sort;
    }

    private String join(Join join) {
        String kind = switch (join.type()) {
            case INNER, LEFT, FULL, SEMI, ANTI -> join.type().name();
            case NEAREST -> "ASOF";
            case NEAREST_OR_NONE -> "ASOF LEFT";
        };
        return "SELECT *" + from(join.left()) + " " + kind + " JOIN (" + write(join.right()) + ") ON "
                + terms.condition(join.condition());
    }

    private String noRows(Collection<Variable> variables) {
        return select(variables.stream()
                        .map(variable -> terms.value(Constant.defaultOf(variable.type())) + " AS "
                                + TermSqlWriter.name(variable)))
                + " WHERE false";
    }

    private String parts(PartScan scan) {
        RemoteScans.pin(scan, inputs.files());
        return scan.files().isEmpty()
                ? noRows(Stream.concat(scan.variables().values().stream(), Stream.ofNullable(scan.sequence()))
                        .toList())
                : new PartScanWriter(scan, inputs).write();
    }

    private static List<SortKey> inClickHouseOrder(List<SortKey> keys) {
        return SortKey.placingNan(keys).stream()
                .map(key -> new SortKey(SortOrders.key(key.term()), key.descending(), key.nullsFirst()))
                .toList();
    }

    private TermSqlWriter termsOf(Relation.Unary step) {
        return Relations.isOrdered(step.input()) ? orderKeepingTerms : terms;
    }

    private static Stream<String> assignments(List<Assignment> assignments, TermSqlWriter writer) {
        return assignments.stream()
                .map(each -> writer.value(each.term()) + " AS " + TermSqlWriter.name(each.variable()));
    }

    private String from(Relation input) {
        return " FROM (" + bounded(write(input)) + ")";
    }

    private static String select(Stream<String> columns) {
        String list = columns.collect(joining(", "));
        return "SELECT " + (list.isEmpty() ? "0" : list);
    }
}
