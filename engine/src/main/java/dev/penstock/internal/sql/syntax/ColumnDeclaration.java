package dev.penstock.internal.sql.syntax;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.sql.syntax.Expression.FunctionCall;
import dev.penstock.internal.sql.syntax.Expression.Literal;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One column of a CREATE. The type may be left to the expression; a stored definition always has it.
 *
 * @param ttl the time from which a row has the column's default in place of its value
 */
public record ColumnDeclaration(
        String name,
        @Nullable Type type,
        @Nullable Computed computed,
        String comment,
        List<Expression> codecs,
        @Nullable Expression ttl) {
    public enum DefaultKind {
        DEFAULT,
        MATERIALIZED,
        ALIAS,
        /** An INSERT can give it, and only the defaults of other columns can read it. */
        EPHEMERAL
    }

    public record Computed(DefaultKind role, Expression expression) {
        private static final String TYPE_DEFAULT = "defaultValueOfTypeName";

        /** The default that ClickHouse shows for an EPHEMERAL column that was declared without an expression. */
        public static Computed ephemeral(Type type) {
            return new Computed(
                    DefaultKind.EPHEMERAL,
                    FunctionCall.of(
                            TYPE_DEFAULT,
                            SourcePosition.NOWHERE,
                            new Literal(Bytes.of(type.toString()), SourcePosition.NOWHERE)));
        }

        public boolean isImplied() {
            return role == DefaultKind.EPHEMERAL
                    && expression instanceof FunctionCall call
                    && call.name().equals(TYPE_DEFAULT);
        }
    }

    public static ColumnDeclaration of(Field field) {
        return new ColumnDeclaration(field.name(), field.type(), null, "", List.of(), null);
    }

    public ColumnDeclaration withName(String name) {
        return new ColumnDeclaration(name, type, computed, comment, codecs, ttl);
    }

    public ColumnDeclaration withType(Type type) {
        return new ColumnDeclaration(name, type, computed, comment, codecs, ttl);
    }

    public ColumnDeclaration withComputed(@Nullable Computed computed) {
        return new ColumnDeclaration(name, type, computed, comment, codecs, ttl);
    }

    public ColumnDeclaration withComment(String comment) {
        return new ColumnDeclaration(name, type, computed, comment, codecs, ttl);
    }

    public ColumnDeclaration withCodecs(List<Expression> codecs) {
        return new ColumnDeclaration(name, type, computed, comment, codecs, ttl);
    }

    public ColumnDeclaration withTtl(@Nullable Expression ttl) {
        return new ColumnDeclaration(name, type, computed, comment, codecs, ttl);
    }

    public Field field() {
        return new Field(name, requireNonNull(type));
    }

    public boolean has(DefaultKind role) {
        return computed != null && computed.role() == role;
    }

    public boolean isStored() {
        return !has(DefaultKind.ALIAS) && !has(DefaultKind.EPHEMERAL);
    }

    /** Whether an INSERT gives it without naming it, and {@code *} shows it. */
    public boolean isOrdinary() {
        return computed == null || has(DefaultKind.DEFAULT);
    }

    /**
     * The Nested structure that the column belongs to: the name of a stored array up to its first dot. In each row, the
     * arrays of one structure have the same length.
     */
    public Optional<String> nestedName() {
        return isStored() && type instanceof ArrayType && name.indexOf('.') > 0
                ? Optional.of(name.substring(0, name.indexOf('.')))
                : Optional.empty();
    }
}
