package dev.penstock.internal.table.storage;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.context.TableInput;
import dev.penstock.internal.sql.syntax.Definition;
import dev.penstock.internal.sql.syntax.EngineClause;
import dev.penstock.internal.sql.syntax.Expression;
import dev.penstock.internal.sql.syntax.SourcePosition;
import dev.penstock.internal.table.collapse.CollapseRule;
import dev.penstock.internal.table.definition.MergeTree;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.internal.table.query.Storage;
import dev.penstock.internal.table.scan.FinalInput;
import dev.penstock.internal.table.scan.PartsInput;
import java.util.List;
import java.util.Optional;

/** How Join and Set tables lie in parts: sorted by a key that their engine implies, and read as if with FINAL. */
final class JoinAndSetParts {
    private JoinAndSetParts() {}

    /** @param rule empty if rows with equal keys are all kept, and then stay in the order of their insertion */
    static MergeTree of(Table table, List<String> key, Optional<CollapseRule> rule) {
        Expression[] columns = key.stream()
                .map(name -> new Expression.Identifier(List.of(name), SourcePosition.NOWHERE))
                .toArray(Expression[]::new);
        EngineClause plain = EngineClause.of(table.engineName());
        // The engine's own settings are none of a MergeTree's.
        Settings defaults = MergeTree.of(
                        table.withDefinition(((Definition.TableDefinition) table.definition()).withEngine(plain)),
                        Optional.empty())
                .settings();
        return new MergeTree(
                table,
                rule.isEmpty()
                        ? plain
                        : plain.withKeys(null, Expression.FunctionCall.of("tuple", SourcePosition.NOWHERE, columns)),
                defaults,
                rule.map(chosen -> arguments -> chosen));
    }

    static TableInput read(MergeTree tree, boolean isFinal, QueryContext context) {
        PartsInput parts = new PartsInput(tree.table(), context.snapshot().parts(tree.table()), context);
        return Storage.withoutFinal(
                tree.table().name(),
                isFinal,
                tree.collapseRule().isEmpty() ? parts : new FinalInput(tree, parts, context));
    }
}
