package dev.penstock.internal.format.infer;

import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.ArrayType;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.base.type.Type;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Accumulates the sampled values of one column, array element or object member, and infers their type. Values that have
 * no type in common become String.
 */
final class InferredType {
    /** An object with more keys uses them as data, such as ids. */
    private static final int MAXIMUM_TUPLE_ELEMENTS = 200;

    private final Set<InferredScalar> fitting = EnumSet.allOf(InferredScalar.class);
    private final Map<String, InferredType> members = new LinkedHashMap<>();
    private @Nullable InferredType element;
    private long scalars;
    private long empties;
    private long arrays;
    private long elements;
    private long objects;

    /** A number or a truth value, or else text. */
    void addLiteral(String text) {
        scalars++;
        fitting.retainAll(InferredScalar.ofLiteral(text));
    }

    /** NaN or an infinity, as Python writes them. */
    void addNonFinite() {
        scalars++;
        fitting.retainAll(Set.of(InferredScalar.FLOAT));
    }

    /** A date or a time, or else text. */
    void addText(String text, Settings settings) {
        scalars++;
        fitting.retainAll(InferredScalar.ofText(text, fitting, settings));
    }

    /** A cell with no text: an empty string beside text, and otherwise a missing value. */
    void addEmpty() {
        empties++;
    }

    void addArray() {
        arrays++;
    }

    /** Counts one more element of an array, and returns the shape of them all. */
    InferredType nextElement() {
        elements++;
        element = element == null ? new InferredType() : element;
        return element;
    }

    void addObject() {
        objects++;
    }

    InferredType member(String name) {
        return members.computeIfAbsent(name, unused -> new InferredType());
    }

    int width() {
        return members.size();
    }

    /** In the order in which they first came. */
    List<Field> fields(NullablePolicy nulls) {
        return members.entrySet().stream()
                .map(member -> new Field(member.getKey(), member.getValue().type(objects, nulls)))
                .toList();
    }

    /** The inferred type. If fewer values were seen than could have occurred, the others were null or missing. */
    private Type type(long places, NullablePolicy nulls) {
        long values = scalars + arrays + objects;
        Type type = SimpleType.STRING;
        if (arrays == values && arrays > 0) {
            type = new ArrayType(element == null ? new InferredType().type(0, nulls) : element.type(elements, nulls));
        } else if (objects == values
                && !members.isEmpty()
                && width() <= MAXIMUM_TUPLE_ELEMENTS
                && !members.containsKey("")) {
            type = TupleType.of(fields(nulls));
        } else if (scalars == values && scalars > 0 && !fitting.isEmpty()) {
            type = fitting.iterator().next().type;
        }
        long present = values + (type == SimpleType.STRING ? empties : 0);
        return !type.isContainer() && (nulls == NullablePolicy.ANYWHERE || present < places) ? type.nullable() : type;
    }
}
