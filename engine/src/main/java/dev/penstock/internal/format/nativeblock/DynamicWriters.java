package dev.penstock.internal.format.nativeblock;

import static dev.penstock.spi.ErrorCode.LIMIT_EXCEEDED;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.LinkedHashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.dynamic.DynamicValues;
import dev.penstock.internal.base.dynamic.JsonBuckets;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.base.type.DynamicType;
import dev.penstock.internal.base.type.JsonType;
import dev.penstock.internal.base.type.SimpleType;
import dev.penstock.internal.base.type.Type;
import dev.penstock.internal.base.type.VariantType;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ColumnSlot;
import dev.penstock.internal.format.binary.DynamicCodecs;
import dev.penstock.internal.format.binary.ValueCodec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes columns of Variant, Dynamic and JSON. See {@link DynamicLayout}. */
final class DynamicWriters {
    /** A flattened column has a byte for each path in each row, so keys that never repeat would make it grow with the square. */
    private static final int MOST_FLATTENED_MEBIBYTES = 256;

    private final BinaryOutput output;
    private final Function<ColumnSlot, NativeWriter> writers;
    private final boolean flattens;
    private final ValueCodec sharedCodec;

    /** @param writers gives the writer of any type */
    DynamicWriters(BinaryOutput output, Settings settings, Function<ColumnSlot, NativeWriter> writers) {
        this.output = output;
        this.writers = writers;
        flattens = settings.get(FormatSettings.NATIVE_FLATTENED);
        sharedCodec = new DynamicCodecs(settings, false).of(DynamicType.DYNAMIC);
    }

    /** The values of one type, in the order of their rows. */
    private record Member(String name, Type type, Column values) {
        Member(Type type) {
            this(type.toString(), type, Column.of(type));
        }
    }

    /** The values of one path. Most paths of a column may be in few rows, so only those are kept. */
    private record SparseValues(LongColumn rows, BytesColumn values) {
        SparseValues() {
            this(new LongColumn(), new BytesColumn());
        }

        static SparseValues of(BytesColumn column, int from, int to) {
            SparseValues present = new SparseValues();
            for (int row = from; row < to; row++) {
                present.add(row - from, column.get(row));
            }
            return present;
        }

        void add(int row, Bytes value) {
            if (value.length() > 0) {
                rows.add(row);
                values.append(value);
            }
        }
    }

    NativeWriter variant(ColumnSlot slot) {
        return (from, to) -> {
            SparseValues present = SparseValues.of(slot.strings(), from, to);
            if (slot.type() instanceof VariantType variant) {
                return beginVariant(variant.members().stream().map(Member::new).toList(), present, to - from);
            }
            return beginDynamic((DynamicType) slot.type(), present, to - from);
        };
    }

    private Runnable beginDynamic(DynamicType type, SparseValues present, int rowCount) {
        Multiset<Type> types = LinkedHashMultiset.create();
        for (int i = 0; i < present.values().size(); i++) {
            types.add(DynamicValues.typeAt(present.values(), i));
        }
        List<Member> members = mostFrequent(types, type.maxTypes())
                .map(Member::new)
                .sorted(Comparator.comparing(Member::name))
                .collect(Collectors.toCollection(ArrayList::new));
        writeNames(DynamicLayout.DYNAMIC_V1, Lists.transform(members, member -> Bytes.of(member.name())));
        if (flattens) {
            return beginMembers(
                    members, present, rowCount, members.size(), DynamicLayout.flattenedWidth(members.size()));
        }
        members.add(new Member(DynamicLayout.SHARED_VARIANT, SimpleType.STRING, new BytesColumn()));
        members.sort(Comparator.comparing(Member::name));
        return beginVariant(members, present, rowCount);
    }

    /** A flattened column lists everything. */
    private <T> Stream<T> mostFrequent(Multiset<T> counts, int limit) {
        return Multisets.copyHighestCountFirst(counts).elementSet().stream().limit(flattens ? Long.MAX_VALUE : limit);
    }

    private void writeNames(long version, List<Bytes> names) {
        output.littleEndian(flattens ? DynamicLayout.FLATTENED : version, Long.BYTES);
        if (!flattens) {
            output.varint(names.size());
        }
        output.varint(names.size());
        for (Bytes name : names) {
            output.varint(name.length());
            output.write(name.array());
        }
    }

    private Runnable beginVariant(List<Member> members, SparseValues present, int rowCount) {
        output.littleEndian(DynamicLayout.BASIC_VARIANT, Long.BYTES);
        return beginMembers(members, present, rowCount, DynamicCodecs.NULL_DISCRIMINATOR, 1);
    }

    private Runnable beginMembers(List<Member> members, SparseValues present, int rowCount, int nullNumber, int width) {
        int[] numbers = distribute(present.values(), members);
        Runnable values = NativeWriter.inOrder(members.stream()
                .map(member -> begin(member.type(), member.values()))
                .toList());
        return () -> {
            for (int row = 0, next = 0; row < rowCount; row++) {
                boolean isPresent = next < numbers.length && present.rows().getLong(next) == row;
                output.littleEndian(isPresent ? numbers[next++] : nullNumber, width);
            }
            values.run();
        };
    }

    /** Adds each value to its member, and returns the members' numbers. */
    private int[] distribute(BytesColumn values, List<Member> members) {
        int shared = Iterables.indexOf(members, member -> member.name().equals(DynamicLayout.SHARED_VARIANT));
        Map<Type, Integer> byType = new HashMap<>();
        IntStream.range(0, members.size())
                .filter(i -> i != shared)
                .forEach(i -> byType.putIfAbsent(members.get(i).type().bare(), i));
        int[] numbers = new int[values.size()];
        for (int i = 0; i < numbers.length; i++) {
            Type type = DynamicValues.typeAt(values, i);
            numbers[i] = byType.getOrDefault(type, shared);
            Column column = members.get(numbers[i]).values();
            if (numbers[i] == shared) {
                column.append(sharedBytes(values.get(i)));
            } else {
                DynamicValues.read(type, values.data(), values.start(i), values.end(i), column);
            }
        }
        return numbers;
    }

    private Bytes sharedBytes(Bytes value) {
        BinaryOutput bytes = new BinaryOutput();
        sharedCodec.write(value, bytes);
        return new Bytes(bytes.toByteArray());
    }

    private Runnable begin(Type type, Column values) {
        ColumnSlot slot = new ColumnSlot("value", type, true);
        ColumnSlot.bind(List.of(slot), unused -> values);
        return writers.apply(slot).begin(0, values.size());
    }

    NativeWriter json(ColumnSlot slot) {
        JsonType type = (JsonType) slot.type();
        return (from, to) -> {
            Multiset<String> counts = LinkedHashMultiset.create();
            for (int row = from; row < to; row++) {
                counts.addAll(Sets.difference(
                        JsonBuckets.paths(slot.values(), row).keySet(),
                        type.typedPaths().keySet()));
            }
            SortedMap<String, SparseValues> listed = new TreeMap<>();
            mostFrequent(counts, type.maxPaths()).forEach(path -> listed.put(path, new SparseValues()));
            if ((long) listed.size() * (to - from) > MOST_FLATTENED_MEBIBYTES << 20) {
                throw new PenstockException(
                        LIMIT_EXCEEDED,
                        "A block of JSON with %d paths in %d rows takes more than the limit of %d MiB in Native. Set %s = 1"
                                .formatted(
                                        listed.size(),
                                        to - from,
                                        MOST_FLATTENED_MEBIBYTES,
                                        FormatSettings.NATIVE_WRITE_JSON_AS_STRING.name()));
            }
            return beginJson(type, slot.values(), from, to, listed);
        };
    }

    private Runnable beginJson(
            JsonType type, Column documents, int from, int to, SortedMap<String, SparseValues> listed) {
        Map<String, Column> typed = new LinkedHashMap<>(Maps.transformValues(type.typedPaths(), Column::of));
        Column shared = Column.of(DynamicLayout.SHARED_PATHS);
        for (int row = from; row < to; row++) {
            List<List<Bytes>> others = new ArrayList<>();
            for (Map.Entry<String, Bytes> path :
                    JsonBuckets.allPaths(type, documents, row).entrySet()) {
                Type declared = type.typedPaths().get(path.getKey());
                SparseValues values = listed.get(path.getKey());
                if (declared != null) {
                    requireNonNull(typed.get(path.getKey())).append(boxed(declared, path.getValue()));
                } else if (values != null) {
                    values.add(row - from, path.getValue());
                } else {
                    others.add(List.of(InvalidUtf8Escapes.fromText(path.getKey()), sharedBytes(path.getValue())));
                }
            }
            shared.append(others);
        }
        writeNames(
                DynamicLayout.JSON_V1,
                listed.keySet().stream().map(InvalidUtf8Escapes::fromText).toList());
        List<Runnable> parts = new ArrayList<>();
        type.typedPaths().forEach((path, declared) -> parts.add(begin(declared, requireNonNull(typed.get(path)))));
        listed.values().forEach(values -> parts.add(beginDynamic(type.dynamic(), values, to - from)));
        if (!flattens) {
            parts.add(begin(DynamicLayout.SHARED_PATHS, shared));
        }
        return NativeWriter.inOrder(parts);
    }

    private static @Nullable Object boxed(Type declared, Bytes value) {
        if (declared.isDynamic()) {
            return value;
        }
        return value.length() == 0
                ? null
                : DynamicValues.unpack(declared.bare(), value).get(0);
    }
}
