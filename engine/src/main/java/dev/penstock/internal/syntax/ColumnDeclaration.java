package dev.penstock.internal.syntax;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.type.Field;
import dev.penstock.internal.type.Type;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One column of a CREATE. The type may be left to the expression; a stored definition always has it. */
public record ColumnDeclaration(
        String name, @Nullable Type type, @Nullable Computed computed, String comment, List<Expression> codecs) {

    public enum Role {
        DEFAULT,
        MATERIALIZED,
        ALIAS
    }

    public record Computed(Role role, Expression expression) {}

    public static ColumnDeclaration of(Field field) {
        return new ColumnDeclaration(field.name(), field.type(), null, "", List.of());
    }

    public ColumnDeclaration withType(Type type) {
        return new ColumnDeclaration(name, type, computed, comment, codecs);
    }

    public Field field() {
        return new Field(name, requireNonNull(type));
    }

    public boolean has(Role role) {
        return computed != null && computed.role() == role;
    }

    public boolean isStored() {
        return !has(Role.ALIAS);
    }

    /** Whether an INSERT can give it and {@code *} shows it. */
    public boolean isOrdinary() {
        return computed == null || has(Role.DEFAULT);
    }
}
