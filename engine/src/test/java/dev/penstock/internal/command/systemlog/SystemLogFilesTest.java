package dev.penstock.internal.command.systemlog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.penstock.internal.base.column.Block;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.base.type.IntegerType;
import dev.penstock.internal.parts.disk.LocalDurableFiles;
import dev.penstock.internal.parts.parquet.ParquetReader;
import dev.penstock.internal.sql.plan.BlockSource;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SystemLogFilesTest {
    private static final List<Field> FIELDS = List.of(new Field("n", IntegerType.INT64));
    private static final Duration MONTH = Duration.ofDays(30);

    @TempDir
    Path directory;

    private Instant now = Instant.parse("2026-01-01T00:00:00Z");
    private long next;

    @Test
    void mergesKeepEveryRowInOrderAndTheFilesFew() {
        SystemLogFiles files = open();
        for (int flush = 0; flush < 100; flush++) {
            append(files);
            files.mergeIfDue();
        }
        files.deleteObsolete(now.plusSeconds(1));

        assertThat(rows(files)).isEqualTo(LongStream.range(0, 100).boxed().toList());
        assertThat(directory.toFile().list()).hasSameSizeAs(files.live()).hasSizeLessThan(10);
    }

    @Test
    void inputsStayForTheirReadersAndAreNotReadTwiceAfterARestart() {
        SystemLogFiles files = open();
        IntStream.range(0, 8).forEach(unused -> append(files));
        files.mergeIfDue();
        files.deleteObsolete(now);
        assertThat(directory.toFile().list()).hasSize(9);

        SystemLogFiles restarted = open();
        append(restarted);
        restarted.deleteObsolete(now);

        assertThat(rows(restarted)).isEqualTo(LongStream.range(0, 9).boxed().toList());
        assertThat(directory.toFile().list()).hasSize(2);
    }

    @Test
    void aRowOutlivesTheRetentionByADayAtMost() {
        SystemLogFiles files = open();
        for (int flush = 0; flush < 3 * 24; flush++) {
            now = now.plus(Duration.ofHours(1));
            append(files);
            files.mergeIfDue();
            files.expire(Duration.ofDays(1), Long.MAX_VALUE);

            assertThat(rows(files)).hasSizeBetween(Math.min(flush + 1, 25), 49).endsWith(next - 1);
        }
    }

    @Test
    void theOldestFilesGoFirstWhenTheLogIsTooLarge() {
        SystemLogFiles files = open();
        IntStream.range(0, 5).forEach(unused -> append(files));

        files.expire(MONTH, SystemLogFile.covering(files.live().subList(3, 5)).sizeBytes());

        assertThat(rows(files)).containsExactly(3L, 4L);
    }

    @Test
    void aDamagedFileCostsOnlyItsOwnRows() throws IOException {
        SystemLogFiles files = open();
        IntStream.range(0, 10).forEach(unused -> append(files));
        Files.writeString(files.path(files.live().get(0)), "torn");
        SystemLogFiles restarted = open();
        Files.writeString(files.path(files.live().get(1)), "torn while the server runs");

        assertThatThrownBy(restarted::mergeIfDue).hasMessageContaining("cannot be read");
        restarted.mergeIfDue();

        assertThat(rows(restarted)).isEqualTo(LongStream.range(2, 10).boxed().toList());
        assertThat(restarted.live()).hasSize(1);
    }

    private SystemLogFiles open() {
        return new SystemLogFiles(directory, FIELDS, new LocalDurableFiles(), () -> now);
    }

    private void append(SystemLogFiles files) {
        files.append(Block.ofRows(FIELDS, List.of(List.of(next++))));
    }

    private static List<Object> rows(SystemLogFiles files) {
        List<Object> rows = new ArrayList<>();
        for (SystemLogFile file : files.live()) {
            try (BlockSource reader = ParquetReader.of(files.path(file), FIELDS).orElseThrow()) {
                Stream.generate(reader::next)
                        .takeWhile(Optional::isPresent)
                        .map(Optional::orElseThrow)
                        .forEach(page -> IntStream.range(0, page.rowCount())
                                .forEach(row -> rows.add(page.column(0).get(row))));
            }
        }
        return rows;
    }
}
