package dev.penstock.internal.format.nativeblock;

import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;
import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.DynamicCodecs;
import dev.penstock.internal.format.binary.RowSlots;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** An incoming Variant or Dynamic. See {@link DynamicLayout}. */
final class VariantColumn implements NativeColumn {
    private static final int NONE = -1;

    private final Type type;
    private final NativeColumns columns;
    private final PackedUnsignedNumbers discriminators = new PackedUnsignedNumbers();

    /** Those of a Dynamic change from block to block. */
    private List<NativeValueReader> members = List.of();

    private int sharedMember = NONE;
    private int width = 1;
    private long nullDiscriminator = DynamicCodecs.NULL_DISCRIMINATOR;

    /** For each row, its index among the values of its member. */
    private int[] indexes = new int[0];

    VariantColumn(Type type, NativeColumns columns) {
        this.type = type;
        this.columns = columns;
        if (type instanceof VariantType variant) {
            members = variant.members().stream().map(columns::boxed).toList();
        }
    }

    @Override
    public void readPrefix(BinaryInput data) {
        boolean hasMode = type instanceof VariantType || readTypes(data) != DynamicLayout.FLATTENED;
        if (hasMode && data.littleEndianLong() != DynamicLayout.BASIC_VARIANT) {
            throw new DataException(INCORRECT_DATA, "The mode of a Variant column is not 0. Check the format");
        }
        columns.readPrefixes(members, data);
    }

    /** Returns the version. */
    private long readTypes(BinaryInput data) {
        long version = data.littleEndianLong();
        if (version == DynamicLayout.DYNAMIC_V1) {
            data.varint();
        } else if (version != DynamicLayout.V2 && version != DynamicLayout.FLATTENED) {
            throw NativeColumns.unknownVersion(type, version);
        }
        List<String> names = columns.readNames(data, Bytes::toString);
        boolean isFlattened = version == DynamicLayout.FLATTENED;
        width = isFlattened ? DynamicLayout.flattenedWidth(names.size()) : 1;
        nullDiscriminator = isFlattened ? names.size() : DynamicCodecs.NULL_DISCRIMINATOR;
        sharedMember = NONE;
        if (!isFlattened) {
            names.add(DynamicLayout.SHARED_VARIANT);
            names.sort(null);
            sharedMember = names.indexOf(DynamicLayout.SHARED_VARIANT);
        }
        if (names.size() > nullDiscriminator) {
            throw new DataException(INCORRECT_DATA, "A Dynamic column lists more than 254 types. Check the format");
        }
        members = IntStream.range(0, names.size())
                .mapToObj(i ->
                        i == sharedMember ? SimpleType.STRING : DynamicCodecs.requireMember(columns.type(names.get(i))))
                .map(columns::boxed)
                .toList();
        return version;
    }

    @Override
    public void locate(BinaryInput data, int count) {
        discriminators.locate(data, count, width);
        indexes = new int[count];
        int[] counts = new int[members.size()];
        for (int row = 0; row < count; row++) {
            if (discriminators.get(row) != nullDiscriminator) {
                indexes[row] = counts[DynamicCodecs.checkDiscriminator(discriminators.get(row), counts.length)]++;
            }
        }
        for (int i = 0; i < counts.length; i++) {
            members.get(i).column().locate(data, counts[i]);
        }
    }

    /** The stored form of a row. */
    Bytes get(int row, RowSlots destination) {
        long discriminator = discriminators.get(row);
        if (discriminator == nullDiscriminator) {
            return DynamicValues.NULL;
        }
        NativeValueReader member = members.get((int) discriminator);
        Object content = member.get(indexes[row], destination);
        if (discriminator == sharedMember) {
            return columns.readShared((Bytes) requireNonNull(content));
        }
        Bytes value = DynamicValues.of(member.type(), content);
        columns.countRepeated(
                value.length() == 0
                        ? 0
                        : DynamicValues.header(member.type().bare()).length());
        return value;
    }

    @Override
    public IntConsumer reader(ColumnSlot target, RowSlots destination) {
        Consumer<Bytes> converter = NativeConversions.fromDynamic(target, destination);
        return row -> converter.accept(get(row, destination));
    }
}
