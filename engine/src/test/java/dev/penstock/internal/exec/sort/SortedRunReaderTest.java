package dev.penstock.internal.exec.sort;

import static dev.penstock.internal.base.type.IntegerType.INT64;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.sql.plan.BlockSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedRunReaderTest {
    private static final List<Field> FIELDS = List.of(new Field("key", INT64), new Field("place", INT64));

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3})
    void sortingEachBlockGivesAStableMerge(long seed) {
        Random random = new Random(seed);
        for (int round = 0; round < 100; round++) {
            List<List<Long>> all = new ArrayList<>();
            List<BlockSource> runs = new ArrayList<>();
            for (int run = random.nextInt(6); run >= 0; run--) {
                int first = all.size();
                random.longs(random.nextInt(60), 0, 40)
                        .sorted()
                        .forEach(key -> all.add(List.of(key, (long) all.size())));
                runs.add(feed(List.copyOf(all.subList(first, all.size())), 2 + random.nextInt(10)));
            }

            List<List<Long>> merged =
                    drain(new SortedRunReader(runs, FIELDS, SortedRunReaderTest::keys, round % 2 == 0, 200));

            all.sort(Comparator.comparing(row -> row.get(0)));
            assertThat(merged).isEqualTo(all);
        }
    }

    @Test
    void aRunThatIsNotSortedIsRefused() {
        List<List<Long>> rows = List.of(List.of(1L, 0L), List.of(3L, 1L), List.of(2L, 2L));
        for (int blockRows = 1; blockRows <= rows.size(); blockRows++) {
            BlockSource ranges =
                    new SortedRunReader(List.of(feed(rows, blockRows)), FIELDS, SortedRunReaderTest::keys, false, 200);

            assertThatThrownBy(() -> drain(ranges)).isInstanceOf(SortedRunReader.CannotMergeException.class);
        }
    }

    private static List<List<Long>> drain(BlockSource ranges) {
        List<List<Long>> rows = new ArrayList<>();
        for (Optional<Block> next = ranges.next(); next.isPresent(); next = ranges.next()) {
            Block block = next.get();
            for (int row : keys(block).order()) {
                rows.add(block.columns().stream()
                        .map(column -> (Long) column.get(row))
                        .toList());
            }
        }
        return rows;
    }

    private static SortKeys keys(Block block) {
        return SortKeys.of(block.slice(0, 1), List.of(INT64));
    }

    private static BlockSource feed(List<List<Long>> rows, int blockRows) {
        Deque<List<List<Long>>> blocks = new ArrayDeque<>(Lists.partition(rows, blockRows));
        return new BlockSource() {
            @Override
            public Optional<Block> next() {
                return Optional.ofNullable(blocks.poll()).map(block -> Block.ofRows(FIELDS, block));
            }

            @Override
            public void close() {}
        };
    }
}
