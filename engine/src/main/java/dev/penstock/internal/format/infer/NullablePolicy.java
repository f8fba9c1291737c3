package dev.penstock.internal.format.infer;

import dev.penstock.internal.base.setting.FileSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.LowCardinalityType;
import dev.penstock.internal.base.type.MapType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Which inferred columns are made Nullable. */
public enum NullablePolicy {
    /** All of them, so that a value missing from a later message is not mistaken for a zero. */
    ANYWHERE,
    /** Where the sample has a null or lacks the value. */
    AS_SAMPLED;

    /** Infers columns as {@code schema_inference_make_columns_nullable} asks, also where a format declares its types. */
    public static List<Field> infer(Settings settings, Function<NullablePolicy, List<Field>> inference) {
        return switch (settings.get(FileSettings.INFER_NULLABLE)) {
            case "0", "false" -> changed(inference.apply(AS_SAMPLED), NullablePolicy::notNullable);
            case "1", "true" -> changed(inference.apply(ANYWHERE), Type::nullable);
            case "2", "auto" -> inference.apply(AS_SAMPLED);
            default -> inference.apply(ANYWHERE);
        };
    }

    private static List<Field> changed(List<Field> fields, UnaryOperator<Type> change) {
        return fields.stream()
                .map(field -> new Field(field.name(), changed(field.type(), change)))
                .toList();
    }

    /** The key of a map is never Nullable. */
    private static Type changed(Type type, UnaryOperator<Type> change) {
        if (type instanceof MapType map) {
            return new MapType(map.key(), changed(map.value(), change));
        }
        if (type instanceof ArrayType array) {
            return new ArrayType(changed(array.element(), change));
        }
        return type instanceof TupleType tuple
                ? new TupleType(
                        tuple.elements().stream()
                                .map(element -> changed(element, change))
                                .toList(),
                        tuple.names())
                : change.apply(type);
    }

    private static Type notNullable(Type type) {
        return type instanceof LowCardinalityType ? new LowCardinalityType(type.bare()) : type.bare();
    }
}
