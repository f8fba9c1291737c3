package dev.penstock.internal.table.scan;

import static dev.penstock.spi.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.penstock.spi.ErrorCode.ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.FloatType;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.function.BasicTerms;
import dev.penstock.internal.sql.optimize.RowExpressionReducer;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Filter;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.plan.Terms;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.Operator;
import dev.penstock.internal.sql.syntax.SampleClause;
import dev.penstock.internal.sql.syntax.SampleClause.Ratio;
import dev.penstock.internal.table.query.QueryContext;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** A table read with SAMPLE: the rows whose sampling key lies in one stretch of the range of its type, with ClickHouse's bounds. */
final class SampledInput implements TableInput {
    /** How many rows of the table each row of the sample stands for. */
    static final Field FACTOR = new Field("_sample_factor", FloatType.FLOAT64);

    private final TableInput table;
    private final SampleClause sample;
    private final ToLongFunction<ScanCondition> rowCounter;
    private final Term key;
    private final IntegerType keyType;
    private final Variable factor = Variable.fresh(FACTOR.type());

    /** @param rowCounter gives the rows that pruning leaves, of which a sample that is given in rows is a share */
    SampledInput(
            TableInput table,
            Expression key,
            SampleClause sample,
            ToLongFunction<ScanCondition> rowCounter,
            QueryContext context) {
        this.table = table;
        this.sample = sample;
        this.rowCounter = rowCounter;
        this.key = Analyzer.expressions(List.of(key), table, context).get(0);
        if (!(this.key.type().withoutLowCardinality() instanceof IntegerType integer) || integer.signed()) {
            throw new PenstockException(
                    ILLEGAL_TYPE_OF_COLUMN_FOR_FILTER,
                    "SAMPLE needs a SAMPLE BY that is an unsigned integer, not " + this.key.type());
        }
        this.keyType = integer;
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return table.columns();
    }

    @Override
    public List<Field> virtualColumns() {
        return table.virtualColumns();
    }

    @Override
    public Variable variable(String column) {
        boolean isFactor = column.equals(FACTOR.name())
                && columns().stream().noneMatch(each -> each.name().equals(column));
        return isFactor ? factor : table.variable(column);
    }

    @Override
    public boolean applyPrewhere(Supplier<Term> condition) {
        return table.applyPrewhere(condition);
    }

    @Override
    public Map<String, Variable> prunableColumns() {
        return table.prunableColumns();
    }

    @Override
    public Relation relation() {
        return relation(ScanCondition.ALWAYS);
    }

    @Override
    public Relation relation(ScanCondition condition) {
        Ratio size = share(sample.size(), condition);
        if (size.isZero() || size.compareToOne() == 0) {
            if (!sample.offset().isZero()) {
                throw new PenstockException(
                        ARGUMENT_OUT_OF_BOUND, "A SAMPLE that takes all rows cannot have an OFFSET");
            }
            return withFactor(table.relation(condition), Ratio.ONE);
        }
        Ratio offset = share(sample.offset(), condition);
        BigInteger allKeys = BigInteger.ONE.shiftLeft(keyType.bits());
        BigInteger first = offset.of(allKeys);
        BigInteger last = offset.plus(size).of(allKeys).min(allKeys).subtract(BigInteger.ONE);
        return withFactor(
                first.compareTo(last) > 0
                        ? new Filter(table.relation(ScanCondition.NEVER), Constant.defaultOf(IntegerType.UINT8))
                        : between(first.longValue(), last.longValue(), condition),
                size);
    }

    private Ratio share(Ratio given, ScanCondition condition) {
        if (given.compareToOne() <= 0) {
            return given;
        }
        BigInteger wanted = given.of(BigInteger.ONE);
        BigInteger rows = BigInteger.valueOf(rowCounter.applyAsLong(condition));
        return wanted.compareTo(rows) >= 0 ? Ratio.ONE : new Ratio(wanted, rows);
    }

    private Relation between(long first, long last, ScanCondition condition) {
        Stream<ScanCondition> bounds = RowExpressionReducer.of(key, table.prunableColumns()).stream()
                .flatMap(subject -> Stream.of(
                        new ScanCondition.Bound(subject, false, first, true),
                        new ScanCondition.Bound(subject, true, last, true)));
        return new Filter(
                table.relation(ScanCondition.all(Stream.concat(Stream.of(condition), bounds))),
                Terms.let(
                        key,
                        value -> Terms.all(List.of(
                                BasicTerms.compare(value, Operator.GREATER_OR_EQUALS, new Constant(keyType, first)),
                                BasicTerms.compare(value, Operator.LESS_OR_EQUALS, new Constant(keyType, last))))));
    }

    private Relation withFactor(Relation rows, Ratio size) {
        double value = size.denominator().doubleValue() / size.numerator().doubleValue();
        return new Relation.Extend(rows, List.of(new Relation.Assignment(factor, new Constant(FACTOR.type(), value))));
    }
}
