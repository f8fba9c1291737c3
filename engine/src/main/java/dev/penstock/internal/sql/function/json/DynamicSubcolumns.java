package dev.penstock.internal.sql.function.json;

import static dev.penstock.internal.base.type.SimpleType.STRING;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.DefaultValues;
import dev.penstock.internal.base.column.NullableColumn;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.sql.function.DynamicKernel;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.cast.DynamicCasts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Call;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The parts of a JSON, a Dynamic and a Variant: {@code doc.a.b}, {@code doc.^a}, {@code doc.a.:Int64}, {@code v.String}. */
public final class DynamicSubcolumns {
    /** The name of a subcolumn's call. */
    public static final String FUNCTION = "getSubcolumn";

    private DynamicSubcolumns() {}

    /** The value at a path: of the path's declared type, or else a Dynamic. It reads one bucket of the document. */
    public static Term path(Term document, String path) {
        JsonType type = (JsonType) document.type().bare();
        boolean isNullable = document.type().isNullable();
        PathKernel kernel = new PathKernel(path);
        Term bucket = kernel.bucketOf(document);
        Term value = kernel.call(type.dynamic(), isNullable ? DynamicCasts.orDefault(STRING, bucket) : bucket);
        Type declared = type.typedPaths().get(path);
        return named(
                declared == null ? value : Casts.to(isNullable ? declared.nullable() : declared, value),
                document,
                path);
    }

    /** Rules tell subcolumns apart by their calls, since they cannot look into a kernel. */
    private static Term named(Term subcolumn, Term whole, String name) {
        return subcolumn instanceof Constant
                ? subcolumn
                : new Call(FUNCTION, subcolumn.type(), List.of(whole, Constant.of(name)), subcolumn);
    }

    /** The object at a path, which is empty where the path has no object. */
    public static Term object(Term document, String path) {
        Type type = ((JsonType) document.type().bare()).below(path);
        ColumnKernel kernel = input -> {
            Column objects = input.newResult();
            for (int row = 0; row < input.rowCount(); row++) {
                objects.append(JsonBuckets.of(below(JsonBuckets.paths(input.column(0), row), path)));
            }
            return objects;
        };
        return named(
                KernelTerms.of(document.type().isNullable() ? type.nullable() : type, kernel, document),
                document,
                "^" + path);
    }

    /** The value at a path, or else the object there, as {@code tupleElement} gives it. */
    static Term valueOrObject(Term document, String path) {
        JsonType type = (JsonType) document.type().bare();
        if (type.typedPaths().containsKey(path)) {
            return path(document, path);
        }
        Type objects = type.below(path);
        ColumnKernel kernel = input -> BytesColumn.of(input.rowCount(), (row, value) -> {
            SortedMap<String, Bytes> paths = JsonBuckets.paths(input.column(0), row);
            SortedMap<String, Bytes> inner = below(paths, path);
            value.write(paths.getOrDefault(
                    path, inner.isEmpty() ? DynamicValues.NULL : DynamicValues.of(objects, JsonBuckets.of(inner))));
        });
        return DynamicCasts.orDefault(type.dynamic(), KernelTerms.of(type.dynamic(), kernel, document));
    }

    private static SortedMap<String, Bytes> below(SortedMap<String, Bytes> paths, String path) {
        SortedMap<String, Bytes> inner = new TreeMap<>();
        // The slash is the character after the dot.
        paths.subMap(path + ".", path + "/")
                .forEach((each, value) -> inner.put(each.substring(path.length() + 1), value));
        return inner;
    }

    /** The values that have a type. Other rows are NULL, or the default if the type is a container. */
    public static Optional<Term> element(Term value, Type wanted) {
        if (wanted.isDynamic()
                || (value.type() instanceof VariantType variant
                        && variant.memberFor(wanted).isEmpty())) {
            return Optional.empty();
        }
        // Plain JSON stands for objects with any limits, since those of an array's objects follow from its depth.
        boolean isAnyObjects = value.type() instanceof DynamicType && wanted.equals(new ArrayType(JsonType.JSON));
        Type type = isAnyObjects ? new ArrayType(objectsIn((DynamicType) value.type())) : wanted.bare();
        Type result = type.isContainer() ? type : type.nullable();
        Object absent = DefaultValues.of(result);
        ColumnKernel kernel = input -> {
            BytesColumn values = input.strings(0);
            Column results = Column.of(result);
            Column present = NullableColumn.valuesOf(results);
            for (int row = 0; row < input.rowCount(); row++) {
                Type own = values.length(row) == 0 ? SimpleType.NOTHING : DynamicValues.typeAt(values, row);
                if (values.length(row) > 0 && (own.equals(type) || (isAnyObjects && isUntypedObjects(own)))) {
                    DynamicValues.read(own, values.data(), values.start(row), values.end(row), present);
                } else {
                    results.append(absent);
                }
            }
            return results;
        };
        Term values = DynamicKernel.call(
                result,
                value,
                kernel,
                plain -> plain.type().equals(type) ? Terms.retyped(plain, result) : Constant.defaultOf(result));
        return Optional.of(named(values, value, wanted.toString()));
    }

    /** Each level of arrays has half the types and a quarter of the paths of the level around it. */
    private static JsonType objectsIn(DynamicType dynamic) {
        JsonType objects = JsonType.JSON.nested();
        while (objects.maxTypes() > dynamic.maxTypes() / 2) {
            objects = objects.nested();
        }
        return objects;
    }

    private static boolean isUntypedObjects(Type type) {
        return type instanceof ArrayType array
                && array.element() instanceof JsonType objects
                && objects.typedPaths().isEmpty();
    }
}
