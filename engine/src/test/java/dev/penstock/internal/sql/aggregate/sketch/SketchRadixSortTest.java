package dev.penstock.internal.sql.aggregate.sketch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SketchRadixSortTest {
    @Test
    void itAgreesWithTheJdksSort() {
        Random random = new Random(1);
        for (int round = 0; round < 200; round++) {
            int narrowing = random.nextInt(Long.SIZE);
            boolean isSkewed = random.nextBoolean();
            long[] numbers = random.longs(1 + random.nextInt(5000))
                    .map(number -> number >> (isSkewed ? random.nextInt(Long.SIZE) : narrowing))
                    .toArray();
            long[] expected = numbers.clone();
            Arrays.sort(expected);
            long[] selected = numbers.clone();
            int[] indexes = random.ints(3, 0, numbers.length).toArray();

            SketchRadixSort.select(selected, indexes);
            SketchRadixSort.sort(numbers, 0, numbers.length);

            assertThat(numbers).isEqualTo(expected);
            for (int index : indexes) {
                assertThat(selected[index]).isEqualTo(expected[index]);
            }
        }
    }
}
