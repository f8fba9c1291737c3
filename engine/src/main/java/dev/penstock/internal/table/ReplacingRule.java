package dev.penstock.internal.table;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.BAD_TYPE_OF_FIELD;
import static dev.penstock.internal.error.ErrorCode.NO_SUCH_COLUMN_IN_TABLE;

import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.input.Rows;
import dev.penstock.internal.plan.Relation;
import dev.penstock.internal.plan.Relation.FirstOfGroup;
import dev.penstock.internal.plan.Relation.SortKey;
import dev.penstock.internal.syntax.Expression;
import dev.penstock.internal.syntax.Expression.Identifier;
import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.Quoting;
import dev.penstock.internal.type.Type;
import java.util.List;
import java.util.stream.Stream;

/** Keeps the row with the highest version, and of those the one inserted last. */
record ReplacingRule(List<String> requiredColumns) implements CollapseRule {
    static ReplacingRule of(List<Expression> arguments, List<Field> fields) {
        if (arguments.size() > 1) {
            throw PenstockException.unsupported("The delete marker of ReplacingMergeTree");
        }
        return new ReplacingRule(
                arguments.stream().map(argument -> version(argument, fields)).toList());
    }

    private static String version(Expression argument, List<Field> fields) {
        if (!(argument instanceof Identifier name)) {
            throw new PenstockException(
                    BAD_ARGUMENTS, "The version of a ReplacingMergeTree must be the name of a column");
        }
        Field version = fields.stream()
                .filter(field -> field.name().equals(name.dotted()))
                .findFirst()
                .orElseThrow(() -> new PenstockException(
                        NO_SUCH_COLUMN_IN_TABLE,
                        "The version column " + Quoting.name(name.dotted()) + " does not exist"));
        Type type = version.type();
        if (!type.isInteger() && !type.isDate() && !type.isDateTime()) {
            throw new PenstockException(
                    BAD_TYPE_OF_FIELD, "The version column must be an integer, a date or a time, not " + type);
        }
        return version.name();
    }

    @Override
    public Relation collapse(Rows rows) {
        List<SortKey> newestFirst = Stream.concat(
                        requiredColumns.stream().map(rows.columns()), Stream.of(rows.sequence()))
                .map(variable -> new SortKey(variable, true, false))
                .toList();
        return new FirstOfGroup(rows.relation(), rows.key(), newestFirst);
    }
}
