package dev.penstock.internal.table.input;

import static dev.penstock.spi.ErrorCode.THERE_IS_NO_COLUMN;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.type.LegacyLayouts;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.parse.Parser;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.Assignment;
import dev.penstock.internal.sql.plan.Relation.Project;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import dev.penstock.internal.sql.syntax.SampleClause;
import dev.penstock.spi.SqlQuoting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** The rows of a view, read under the view's own columns and types. Aggregate states keep the layout that they have. */
public final class ConvertedInput implements TableInput {
    private final List<ColumnDeclaration> columns;
    private final TableInput target;
    private final Map<String, Assignment> conversions = new LinkedHashMap<>();

    public ConvertedInput(List<ColumnDeclaration> columns, TableInput target) {
        this.columns =
                columns.stream().map(column -> inLayoutOf(target, column)).toList();
        this.target = target;
    }

    private static ColumnDeclaration inLayoutOf(TableInput target, ColumnDeclaration column) {
        return target.columns().stream()
                .filter(each -> each.name().equals(column.name()))
                .map(each -> each.field().type())
                .filter(type -> LegacyLayouts.aloneDiffer(type, column.field().type()))
                .findFirst()
                .map(type -> {
                    String own = LegacyLayouts.shown(column.field().type().toString());
                    return column.withType(Parser.type(LegacyLayouts.areIn(type) ? LegacyLayouts.marked(own) : own));
                })
                .orElse(column);
    }

    @Override
    public List<ColumnDeclaration> columns() {
        return columns;
    }

    @Override
    public Variable variable(String column) {
        if (target.columns().stream().noneMatch(each -> each.name().equals(column) && each.isStored())) {
            throw new PenstockException(
                    THERE_IS_NO_COLUMN, "What the view reads has no column " + SqlQuoting.name(column));
        }
        return conversions
                .computeIfAbsent(column, name -> Assignment.of(Casts.to(typeOf(name), target.variable(name))))
                .variable();
    }

    @Override
    public Relation relation() {
        return new Project(target.scan(), List.copyOf(conversions.values()));
    }

    @Override
    public TableInput sampled(SampleClause sample) {
        return new ConvertedInput(columns, target.sampled(sample));
    }

    @Override
    public OptionalLong rowCount() {
        return target.rowCount();
    }
}
