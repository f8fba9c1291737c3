package dev.penstock.internal.command.alter;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.sql.syntax.Alteration;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.sql.syntax.ProjectionDeclaration;
import dev.penstock.internal.table.definition.PartSchema;
import dev.penstock.internal.table.projection.ProjectionBuilder;
import dev.penstock.internal.table.projection.TableProjection;
import dev.penstock.internal.table.query.QueryContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The MATERIALIZE PROJECTION and CLEAR PROJECTION commands of one ALTER. A projection lies inside a part's file, so both rewrite the part. */
final class ProjectionChanges {
    private record Change(Predicate<Part> parts, TableProjection projection, boolean builds) {}

    private final Table table;
    private final QueryContext context;
    private final List<Change> changes = new ArrayList<>();

    ProjectionChanges(Table table, QueryContext context) {
        this.table = table;
        this.context = context;
    }

    void add(Alteration.ChangeProjection command) {
        Predicate<Part> parts = PartitionFilter.of(command.parts(), table, context);
        TableProjection.allOf(table, context).stream()
                .filter(projection -> projection.declaration().name().equals(command.name()))
                .forEach(projection -> changes.add(new Change(parts, projection, command.builds())));
    }

    boolean isEmpty() {
        return changes.isEmpty();
    }

    /** Whether the part lacks a projection that is materialized, or has one that is cleared. */
    boolean affects(Part part) {
        if (changes.isEmpty() || part.rowCount() < ProjectionBuilder.LEAST_ROWS) {
            return false;
        }
        PartSchema schema = PartSchema.of(table, part.schemaVersion());
        return lastChanges(part)
                .anyMatch(change -> change.builds()
                        != change.projection()
                                .locationIn(schema, context.parts().footer(part, schema.fields()))
                                .isPresent());
    }

    /** The table that the part is written for, without the projections that are cleared in it. */
    Table withoutCleared(Table target, Part part) {
        TableDefinition definition = (TableDefinition) target.definition();
        List<ProjectionDeclaration> kept = new ArrayList<>(definition.projections());
        lastChanges(part)
                .filter(change -> !change.builds())
                .forEach(change -> kept.remove(change.projection().declaration()));
        return target.withDefinition(definition.withProjections(kept));
    }

    private Stream<Change> lastChanges(Part part) {
        Map<String, Change> byName = new HashMap<>();
        changes.stream()
                .filter(change -> change.parts().test(part))
                .forEach(change -> byName.put(change.projection().declaration().name(), change));
        return byName.values().stream();
    }
}
