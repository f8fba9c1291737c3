package dev.penstock.internal.sql.aggregate.sketch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.column.BytesColumn;
import dev.penstock.internal.base.column.Column;
import dev.penstock.internal.base.column.InvalidUtf8Escapes;
import dev.penstock.internal.base.column.LongColumn;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.sql.aggregate.sketch.distinct.DistinctKernels;
import dev.penstock.internal.sql.aggregate.sketch.distribution.QuantileKernels;
import dev.penstock.internal.sql.aggregate.sketch.frequent.TopKernels;
import java.util.HexFormat;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SketchStateWriterTest {
    private static final double[] MEDIAN = {0.5};

    @Test
    void numbersOfAnyWidthAreAsciiAndComeBack() {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            int bits = random.nextInt(Long.SIZE);
            int shift = random.nextInt(3) * random.nextInt(32);
            long[] numbers = random.longs(random.nextInt(20))
                    .map(number -> number >> bits << shift)
                    .toArray();
            BytesColumn states = new BytesColumn();
            SketchStateWriter.append(new Numbers(numbers), states);
            Numbers read = new Numbers(new long[0]);
            SketchStateReader.load(states.take(new int[] {0}), 0, read);

            assertThat(InvalidUtf8Escapes.isAscii(states.data(), 0, states.end(0)))
                    .isTrue();
            assertThat(read.values).isEqualTo(numbers);
        }
    }

    /** Parts hold these bytes for good. */
    @Test
    void theLayoutsStayAsTheyAre() {
        Column values = new LongColumn(new long[] {1, 2, 300, 2});
        assertThat(state(DistinctKernels.uniq(IntegerType.UINT32), values))
                .isEqualTo("00036c6c6c7034000561161c030800000000003b710e0203");
        assertThat(state(DistinctKernels.uniqHll12(IntegerType.UINT32), values)).isEqualTo("000103000002000001002a02");
        assertThat(state(QuantileKernels.sampled(IntegerType.UINT32, MEDIAN), values))
                .isEqualTo("0404010002000001002b020100");
        assertThat(state(QuantileKernels.digested(IntegerType.UINT32, MEDIAN), values))
                .isEqualTo("04404040603f11020000400040000b0404404040603f0000");
        assertThat(state(QuantileKernels.timed(IntegerType.UINT32, MEDIAN), values))
                .isEqualTo("0001040000020000010000002a02");
        assertThat(state(TopKernels.top(IntegerType.UINT32, 1, 3), values))
                .isEqualTo("0003010002000001002b02030100010001000300000000");
    }

    private static <S extends Sketch> String state(SketchKernel<S> kernel, Column values) {
        S sketch = kernel.newState();
        kernel.read(values).addTo(sketch, 0, values.size());
        BytesColumn states = new BytesColumn();
        SketchStateWriter.append(sketch, states);
        return HexFormat.of().formatHex(states.get(0).array());
    }

    private static final class Numbers implements Sketch {
        long[] values;

        Numbers(long[] values) {
            this.values = values;
        }

        @Override
        public void merge(SketchStateReader state) {
            values = state.readNumbers();
            assertThat(state.readSorted()).isEqualTo(values);
        }

        @Override
        public void write(SketchStateWriter state) {
            state.writeNumbers(values, values.length);
            state.writeSorted(values, values.length);
        }

        @Override
        public boolean isEmpty() {
            return false;
        }

        @Override
        public long sizeBytes() {
            return 0;
        }
    }
}
