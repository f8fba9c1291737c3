package dev.penstock.internal.table.collapse;

import dev.penstock.internal.sql.plan.Relation;
import java.util.List;

/** Keeps the row that was inserted first, as the engines Join and Set do. */
public record FirstRowRule() implements CollapseRule {
    @Override
    public List<String> requiredColumns() {
        return List.of();
    }

    @Override
    public Relation collapse(Rows rows) {
        return new Relation.FirstOfGroup(
                rows.relation(), rows.key(), List.of(Relation.SortKey.ascending(rows.sequence())));
    }
}
