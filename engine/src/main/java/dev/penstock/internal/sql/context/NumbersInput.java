package dev.penstock.internal.sql.context;

import static dev.penstock.internal.base.type.IntegerType.UINT64;
import static dev.penstock.internal.sql.function.BasicTerms.arithmetic;
import static dev.penstock.internal.sql.syntax.Operator.MULTIPLY;
import static dev.penstock.internal.sql.syntax.Operator.PLUS;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.plan.IntegerBounds;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Numbers;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.ScanCondition;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import java.util.List;
import java.util.Map;

/** The table of numbers() and generate_series(): a range of numbers with a step. */
public final class NumbersInput implements TableInput {
    private final String column;
    private final long first;
    private final long step;
    private final Variable value = Variable.fresh(UINT64);
    private final long span;

    public NumbersInput(String column, long first, long span, long step) {
        this.column = column;
        this.first = first;
        this.span = span;
        this.step = step;
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return List.of(ColumnDeclaration.of(new Field(column, UINT64)));
    }

    @Override
    public Variable variable(String name) {
        return value;
    }

    @Override
    public Map<String, Variable> prunableColumns() {
        return Map.of(column, value);
    }

    /** An upper limit lets a query over endless numbers end. */
    @Override
    public Relation relation(ScanCondition condition) {
        long last = IntegerBounds.of(column, condition).last();
        return numbers(
                last < Long.MAX_VALUE && first >= 0 && last - first < span ? Math.max(0, last - first + 1) : span);
    }

    @Override
    public Relation relation() {
        return numbers(span);
    }

    private Relation numbers(long length) {
        if (step == 1) {
            return new Numbers(value, first, length);
        }
        Variable index = Variable.fresh(UINT64);
        Term number =
                arithmetic(new Constant(UINT64, first), PLUS, arithmetic(index, MULTIPLY, new Constant(UINT64, step)));
        return new Project(
                new Numbers(index, 0, length == 0 ? 0 : (length - 1) / step + 1),
                List.of(new Assignment(value, number)));
    }
}
