package dev.penstock.internal.sql.aggregate.sketch.distinct;

import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryOutput;
import dev.penstock.internal.format.binary.ValueCodec;
import java.util.Arrays;

/**
 * ClickHouse's bytes of a {@link HyperLogLog}. A byte says which form follows: a set of keys, or the registers, packed in
 * as few bits as a rank needs, with the count of each rank.
 */
public record HyperLogLogBytes(HyperLogLog.Shape shape, int keyBytes) {
    private static final int MOST_KEYS_OF_SMALL_SET = 16;

    /** {@code uniqHLL12} has the forms 0 and 1. {@code uniqCombined} has 1 to 3, since it has two kinds of set. */
    private int smallSetForm() {
        return shape.leavesFullSet() ? 1 : 0;
    }

    private int registersForm() {
        return shape.leavesFullSet() ? 3 : 1;
    }

    private int greatestRank() {
        return shape.hashBits() - shape.precision() + 1;
    }

    private int rankBits() {
        return shape.hashBits() == Long.SIZE ? 6 : 5;
    }

    /** The count of registers that are zero comes last. */
    private int zeroCountBytes() {
        return shape.precision() < Short.SIZE ? Short.BYTES : Integer.BYTES;
    }

    public void read(HyperLogLog sketch, BinaryInput input) {
        if (ValueCodec.atMost(input.unsignedByte(), registersForm()) < registersForm()) {
            int count = ValueCodec.atMost(input.varint(), shape.mostKeys());
            input.require((long) count * keyBytes);
            long[] keys = new long[count];
            Arrays.setAll(keys, i -> input.littleEndian(keyBytes));
            sketch.add(keys, 0, count);
            return;
        }
        input.require(((long) rankBits() << shape.precision()) / Byte.SIZE);
        byte[] registers = sketch.registers();
        for (int first = 0; first < registers.length; first += Byte.SIZE) {
            long ranks = input.littleEndian(rankBits());
            for (int i = 0; i < Byte.SIZE; i++) {
                registers[first + i] =
                        (byte) ValueCodec.atMost(ranks >>> (i * rankBits()) & ((1 << rankBits()) - 1), greatestRank());
            }
        }
        input.skip((greatestRank() + 1L) * Integer.BYTES + zeroCountBytes());
    }

    public void write(HyperLogLog sketch, BinaryOutput output) {
        if (!sketch.hasRegisters()) {
            long[] keys = sketch.keys();
            Arrays.sort(keys);
            output.write(smallSetForm() + (keys.length > MOST_KEYS_OF_SMALL_SET ? 1 : 0));
            output.varint(keys.length);
            Arrays.stream(keys).forEach(key -> output.littleEndian(key, keyBytes));
            return;
        }
        output.write(registersForm());
        byte[] registers = sketch.registers();
        int[] counts = new int[greatestRank() + 1];
        for (int first = 0; first < registers.length; first += Byte.SIZE) {
            long ranks = 0;
            for (int i = 0; i < Byte.SIZE; i++) {
                ranks |= (long) registers[first + i] << (i * rankBits());
                counts[registers[first + i]]++;
            }
            output.littleEndian(ranks, rankBits());
        }
        Arrays.stream(counts).forEach(count -> output.littleEndian(count, Integer.BYTES));
        output.littleEndian(counts[0], zeroCountBytes());
    }
}
