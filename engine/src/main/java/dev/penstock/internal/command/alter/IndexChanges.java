package dev.penstock.internal.command.alter;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Table;
import dev.penstock.internal.parts.parquet.IndexDirectory;
import dev.penstock.internal.sql.syntax.Alteration.ChangeIndex;
import dev.penstock.internal.sql.syntax.Definition.SkipIndex;
import dev.penstock.internal.sql.syntax.Definition.TableDefinition;
import dev.penstock.internal.table.definition.PartSchema;
import dev.penstock.internal.table.index.TableIndex;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.SqlQuoting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The MATERIALIZE INDEX and CLEAR INDEX commands of one ALTER. An index lies inside a part's file, so both rewrite the part. */
final class IndexChanges {
    private record Change(Predicate<Part> parts, SkipIndex index, boolean builds) {}

    private final Table table;
    private final List<SkipIndex> declared;
    private final QueryContext context;
    private final List<Change> changes = new ArrayList<>();

    IndexChanges(Table table, QueryContext context) {
        this.table = table;
        this.declared = ((TableDefinition) table.definition()).indexes();
        this.context = context;
    }

    void add(ChangeIndex command) {
        Optional<SkipIndex> index = declared.stream()
                .filter(each -> each.name().equals(command.name()))
                .findFirst();
        if (index.isEmpty() && !command.lenient()) {
            throw new PenstockException(BAD_ARGUMENTS, "The table has no index " + SqlQuoting.name(command.name()));
        }
        index.ifPresent(found ->
                changes.add(new Change(PartitionFilter.of(command.parts(), table, context), found, command.builds())));
    }

    boolean isEmpty() {
        return changes.isEmpty();
    }

    /** The table with just the indexes that a part should have. Empty if the part has those already. */
    Optional<Table> tableFor(Part part) {
        List<Change> own =
                changes.stream().filter(change -> change.parts().test(part)).toList();
        if (own.isEmpty()) {
            return Optional.empty();
        }
        PartSchema schema = PartSchema.of(table, part.schemaVersion());
        IndexDirectory stored = context.parts().footer(part, schema.fields()).indexes();
        Set<SkipIndex> before = declared.stream()
                .filter(index -> TableIndex.of(index, table, context).stream()
                        .allMatch(each -> each.key(schema).filter(stored::has).isPresent()))
                .collect(Collectors.toSet());
        Set<SkipIndex> after = new HashSet<>(before);
        for (Change change : own) {
            if (change.builds()) {
                after.add(change.index());
            } else {
                after.remove(change.index());
            }
        }
        return after.equals(before)
                ? Optional.empty()
                : Optional.of(table.withDefinition(((TableDefinition) table.definition())
                        .withIndexes(declared.stream().filter(after::contains).toList())));
    }
}
