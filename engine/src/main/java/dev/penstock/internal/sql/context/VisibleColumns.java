package dev.penstock.internal.sql.context;

import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.plan.Term.Variable;
import dev.penstock.internal.sql.syntax.ColumnDeclaration;
import java.util.List;
import java.util.stream.Stream;

/** The columns that an expression can name. */
public interface VisibleColumns {
    List<ColumnDeclaration> columns();

    /** Columns that can be named, and that {@code *} leaves out. A declared column of the same name hides one. */
    default List<Field> virtualColumns() {
        return List.of();
    }

    /** The variable of a stored or a virtual column. */
    Variable variable(String column);

    default Type typeOf(String column) {
        return Stream.concat(columns().stream().map(ColumnDeclaration::field), virtualColumns().stream())
                .filter(field -> field.name().equals(column))
                .findFirst()
                .orElseThrow()
                .type();
    }
}
