package dev.penstock.internal.table.collapse;

import static dev.penstock.internal.base.type.IntegerType.UINT8;
import static dev.penstock.internal.sql.function.BasicTerms.not;

import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.sql.plan.Relation;
import dev.penstock.internal.sql.plan.Relation.FirstOfGroup;
import dev.penstock.internal.sql.plan.Relation.SortKey;
import dev.penstock.internal.sql.plan.Term;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the row with the highest version, and of those the one inserted last, even if it is marked as deleted. */
public record ReplacingRule(
        @Nullable String version, @Nullable String deleted) implements CollapseRule {
    public static CollapseRule of(EngineArguments arguments) {
        arguments.requireCount(0, 2, "at most a version column and a column that marks deleted rows");
        return new ReplacingRule(
                arguments.count() > 0 ? arguments.version(0) : null,
                arguments.count() > 1
                        ? arguments.column(1, "is_deleted", "UInt8", type -> type == UINT8 || type == SimpleType.BOOL)
                        : null);
    }

    @Override
    public List<String> requiredColumns() {
        return Stream.concat(Stream.ofNullable(version), Stream.ofNullable(deleted))
                .toList();
    }

    @Override
    public Relation collapse(Rows rows) {
        List<SortKey> newestFirst = Stream.concat(
                        Stream.ofNullable(version).map(rows::column), Stream.of(rows.sequence()))
                .map(variable -> new SortKey(variable, true, false))
                .toList();
        return new FirstOfGroup(rows.relation(), rows.key(), newestFirst);
    }

    @Override
    public Optional<Term> visibility(Rows rows) {
        return Optional.ofNullable(deleted).map(name -> not(rows.column(name)));
    }

    @Override
    public void check(Function<String, Column> columns) {
        if (deleted != null) {
            SignColumns.requireEither(deleted, columns.apply(deleted), 0, 1);
        }
    }
}
