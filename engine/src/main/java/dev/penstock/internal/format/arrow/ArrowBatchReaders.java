package dev.penstock.internal.format.arrow;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static dev.penstock.spi.ErrorCode.THERE_IS_NO_COLUMN;
import static dev.penstock.spi.ErrorCode.TYPE_MISMATCH;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.Setting;
import dev.penstock.internal.base.type.TupleType;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryReader;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.RowSlots;
import dev.penstock.internal.format.input.RowBuffer;
import dev.penstock.internal.format.text.Ascii;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.NullVector;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;

/**
 * Matches the vectors of a record batch with the columns by name, and makes the reader of a row. A dot in a column's name
 * leads into a struct, or into the structs of a list. A reader takes an index.
 */
final class ArrowBatchReaders {
    private final RowBuffer rows;
    private final RowSlots destination;
    private final Setting<Boolean> allowsMissing;
    private final DictionaryProvider dictionaries;
    private final ArrowScalarReaders scalars;
    private final BinaryInput nothing = new BinaryInput();

    ArrowBatchReaders(
            RowBuffer rows, RowSlots destination, Setting<Boolean> allowsMissing, DictionaryProvider dictionaries) {
        this.rows = rows;
        this.destination = destination;
        this.allowsMissing = allowsMissing;
        this.dictionaries = dictionaries;
        this.scalars = new ArrowScalarReaders(destination);
    }

    IntConsumer row(List<FieldVector> vectors) {
        List<ColumnSlot> slots = destination.slots();
        for (FieldVector vector : vectors) {
            if (slots.stream().noneMatch(slot -> leadsInto(slot.name(), vector))) {
                rows.skipUnknownField(name(vector));
            }
        }
        return members(vectors, slots);
    }

    private IntConsumer members(List<FieldVector> vectors, List<ColumnSlot> slots) {
        if (slots.stream().allMatch(slot -> vectors.stream().noneMatch(vector -> leadsInto(slot.name(), vector)))) {
            throw new DataException(
                    THERE_IS_NO_COLUMN,
                    "The data has none of the names %s. It has %s"
                            .formatted(
                                    excerpt(slots.stream().map(ColumnSlot::name)),
                                    excerpt(vectors.stream().map(ArrowBatchReaders::name))));
        }
        return inTurn(slots, i -> {
            ColumnSlot slot = slots.get(i);
            List<FieldVector> free = vectors.stream()
                    .filter(vector -> name(vector).equals(slot.name())
                            || slots.stream().noneMatch(other -> other.name().equals(name(vector))))
                    .toList();
            return member(free, slot.name(), slot).orElseGet(() -> missing(slot));
        });
    }

    private IntConsumer inTurn(List<ColumnSlot> slots, IntFunction<IntConsumer> maker) {
        IntConsumer[] readers = new IntConsumer[slots.size()];
        forEach(slots, i -> readers[i] = maker.apply(i));
        return index -> forEach(slots, i -> readers[i].accept(index));
    }

    private void forEach(List<ColumnSlot> slots, IntConsumer work) {
        int next = 0;
        try {
            for (; next < slots.size(); next++) {
                work.accept(next);
            }
        } catch (DataException e) {
            throw destination.withSlotName(slots.get(next), e);
        }
    }

    /** An exact match comes first. */
    private Optional<IntConsumer> member(List<FieldVector> vectors, String name, ColumnSlot slot) {
        List<FieldVector> alike = vectors.stream()
                .filter(vector -> name(vector).equalsIgnoreCase(name))
                .toList();
        List<FieldVector> exact =
                alike.stream().filter(vector -> name(vector).equals(name)).toList();
        List<FieldVector> found = exact.isEmpty() ? alike : exact;
        if (found.size() > 1) {
            throw new DataException(INCORRECT_DATA, "It is given twice");
        }
        return found.stream()
                .findFirst()
                .map(vector -> value(vector, slot))
                .or(() -> vectors.stream()
                        .filter(vector -> leadsInto(name, vector)
                                && name.length() > name(vector).length())
                        .flatMap(vector ->
                                within(vector, name.substring(name(vector).length() + 1), slot).stream())
                        .findFirst());
    }

    private Optional<IntConsumer> within(FieldVector vector, String name, ColumnSlot slot) {
        Optional<IntConsumer> reader = vector instanceof StructVector
                ? member(vector.getChildrenFromFields(), name, slot)
                : isList(vector) && slot.isArray()
                        ? within(elements(vector), name, slot.element()).map(element -> list(vector, element, slot))
                        : Optional.empty();
        return reader.map(value -> orNull(vector, value, slot));
    }

    private IntConsumer missing(ColumnSlot slot) {
        if (!destination.settings().get(allowsMissing)) {
            throw new DataException(
                    THERE_IS_NO_COLUMN,
                    "The data lacks it. Set " + allowsMissing.name() + " = 1 to give it its default");
        }
        BinaryReader omission = destination.defaultValue(slot);
        return index -> omission.read(nothing);
    }

    private IntConsumer value(FieldVector vector, ColumnSlot slot) {
        return orNull(vector, present(vector, slot), slot);
    }

    private IntConsumer orNull(FieldVector vector, IntConsumer value, ColumnSlot slot) {
        BinaryReader absent = destination.nullValue(slot);
        int count = vector.getValueCount();
        return index -> {
            if (vector.isNull(Objects.checkIndex(index, count))) {
                absent.read(nothing);
            } else {
                value.accept(index);
            }
        };
    }

    private IntConsumer present(FieldVector vector, ColumnSlot slot) {
        DictionaryEncoding encoding = vector.getField().getDictionary();
        if (encoding != null) {
            IntConsumer entry = value(dictionaries.lookup(encoding.getId()).getVector(), slot);
            return index -> entry.accept(Math.toIntExact(((BaseIntVector) vector).getValueAsLong(index)));

        } else if (vector instanceof NullVector) {
            return index -> {};
        } else if (isList(vector) && slot.isArray()) {
            return list(vector, value(elements(vector), slot.element()), slot);
        } else if (vector instanceof StructVector && slot.type() instanceof TupleType tuple) {
            List<FieldVector> children = vector.getChildrenFromFields();
            if (tuple.isNamed()
                    && !children.stream().allMatch(child -> name(child).matches("[0-9]+"))) {
                return members(children, slot.tupleElements());
            } else if (children.size() == slot.tupleElements().size()) {
                return inTurn(
                        slot.tupleElements(),
                        i -> value(children.get(i), slot.tupleElements().get(i)));
            }
        }
        return scalars.reader(vector, slot)
                .orElseThrow(() -> new DataException(
                        TYPE_MISMATCH,
                        "The data's type %s cannot be read as %s. Change one of the two"
                                .formatted(vector.getField().getType(), slot.type())));
    }

    private static IntConsumer list(FieldVector vector, IntConsumer element, ColumnSlot slot) {
        IntUnaryOperator start = vector instanceof LargeListVector large
                ? index -> Math.toIntExact(large.getElementStartIndex(index))
                : ((BaseListVector) vector)::getElementStartIndex;
        return index -> {
            int from = start.applyAsInt(index);
            int to = start.applyAsInt(index + 1);
            Objects.checkFromToIndex(from, to, Integer.MAX_VALUE);
            for (int i = from; i < to; i++) {
                slot.array().nextElement();
                element.accept(i);
            }
            slot.array().endValue();
        };
    }

    private static boolean isList(FieldVector vector) {
        return vector instanceof ListVector
                || vector instanceof LargeListVector
                || vector instanceof FixedSizeListVector;
    }

    private static FieldVector elements(FieldVector list) {
        return list.getChildrenFromFields().get(0);
    }

    private static boolean leadsInto(String name, FieldVector vector) {
        String prefix = name(vector) + ".";
        return (name + ".").regionMatches(true, 0, prefix, 0, prefix.length());
    }

    private static String name(FieldVector vector) {
        return Strings.nullToEmpty(vector.getName());
    }

    private static String excerpt(Stream<String> names) {
        return Ascii.excerpt(names.collect(joining(", ")));
    }
}
