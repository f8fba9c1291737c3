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
import dev.penstock.internal.format.text.Ascii;
import dev.penstock.internal.sql.function.KernelTerms;
import dev.penstock.internal.sql.function.cast.Casts;
import dev.penstock.internal.sql.function.cast.DynamicCasts;
import dev.penstock.internal.sql.plan.ColumnKernel;
import dev.penstock.internal.sql.plan.Kernels;
import dev.penstock.internal.sql.plan.Term;
import dev.penstock.internal.sql.plan.Term.Constant;
import dev.penstock.internal.sql.plan.Terms;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The parts of a JSON, a Dynamic and a Variant: {@code doc.a.b}, {@code doc.^a}, {@code doc.a.:Int64}, {@code v.String}. */
public final class DynamicSubcolumns {
    private DynamicSubcolumns() {}

    /** The value at a path: of the path's declared type, or else a Dynamic. It reads one bucket of the document. */
    public static Term path(Term document, String path) {
        JsonType type = (JsonType) document.type().bare();
        int index = JsonBuckets.bucketOf(path);
        // Given the name of a struct's field, DuckDB reads only that column of a part.
        Term bucket = document instanceof Constant constant && constant.value() != null
                ? Casts.element(Terms.retypedKeepingConstant(document, JsonType.LAYOUT), index)
                : Terms.sql(STRING, "struct_extract({0}, '" + JsonType.LAYOUT.elementName(index) + "')", document);
        Bytes marker = JsonBuckets.marker(path);
        ColumnKernel kernel = Kernels.bytesToSlice((data, from, to) -> {
            int found = Ascii.indexOf(data, from, to, marker);
            int start = found + marker.length();
            return found < 0 ? Kernels.slice(from, from) : Kernels.slice(start, JsonBuckets.valueEnd(data, start, to));
        });
        Term value = KernelTerms.of(
                type.dynamic(), kernel, document.type().isNullable() ? DynamicCasts.orDefault(STRING, bucket) : bucket);
        Type declared = type.typedPaths().get(path);
        return declared == null
                ? value
                : Casts.to(document.type().isNullable() ? declared.nullable() : declared, value);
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
        return KernelTerms.of(document.type().isNullable() ? type.nullable() : type, kernel, document);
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

    /** The values that have a type. Other rows are NULL, or empty if the type cannot be NULL. */
    public static Optional<Term> element(Term value, Type wanted) {
        if (wanted.isDynamic()
                || (value.type() instanceof VariantType variant
                        && variant.memberFor(wanted).isEmpty())) {
            return Optional.empty();
        }
        // Plain JSON stands for objects with any limits, since those of an array's objects follow from its depth.
        boolean isAnyObjects = value.type() instanceof DynamicType && wanted.equals(new ArrayType(JsonType.JSON));
        Type type = isAnyObjects ? new ArrayType(objectsIn((DynamicType) value.type())) : wanted.bare();
        Type result = type.nullable();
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
        return Optional.of(KernelTerms.fusing(result, kernel, value));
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
