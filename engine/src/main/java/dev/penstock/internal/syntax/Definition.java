package dev.penstock.internal.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a CREATE says about a table or a view, apart from its name. */
public sealed interface Definition {
    List<ColumnDeclaration> columns();

    String comment();

    record TableDefinition(List<ColumnDeclaration> columns, EngineClause engine, String comment)
            implements Definition {}

    /** It writes to the target, or else to an inner table that has the engine. */
    record ViewDefinition(
            List<ColumnDeclaration> columns,
            @Nullable TableName target,
            @Nullable EngineClause engine,
            Query query,
            String comment)
            implements Definition {}
}
