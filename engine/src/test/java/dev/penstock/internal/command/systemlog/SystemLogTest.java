package dev.penstock.internal.command.systemlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.base.setting.QuerySettings;
import dev.penstock.internal.meta.access.Principal;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.parts.disk.LocalDurableFiles;
import dev.penstock.internal.table.query.SystemTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SystemLogTest {
    @TempDir
    Path directory;

    private final AtomicInteger wakings = new AtomicInteger();

    @Test
    void entriesBeyondTheMemoryBudgetAreDroppedUntilTheNextFlush() {
        SystemLog<Integer> log = open();
        IntStream.range(0, 100).forEach(n -> log.add(n, MemoryBudget.SYSTEM_LOG.bytes() / 10 + 1));
        assertThat(wakings).hasValue(1);

        log.maintain(Instant.now());
        log.add(100, 1);
        log.close();

        assertThat(rowCount(open())).isEqualTo(11);
    }

    @Test
    void aDirectoryThatCannotBeWrittenCostsRowsAndFailsNothing() throws IOException {
        Path obstacle = Files.createFile(directory.resolve("numbers"));
        SystemLog<Integer> log = open();
        log.add(1, 1);
        log.maintain(Instant.now());

        Files.delete(obstacle);
        log.add(2, 1);
        log.maintain(Instant.now());

        assertThat(rowCount(log)).isEqualTo(1);
    }

    private SystemLog<Integer> open() {
        return new SystemLog<>(
                "numbers",
                new SystemTable.Builder<Integer>().column("n", "Int32", n -> n),
                30,
                new SystemLog.Environment(
                        directory, new LocalDurableFiles(), InstantSource.system(), wakings::incrementAndGet));
    }

    private static long rowCount(SystemLog<Integer> log) {
        return log.table()
                .rows()
                .apply(new SystemTable.Reading(
                        Snapshot.empty(UUID.randomUUID()), QuerySettings.defaults(), Principal.SERVER))
                .rowCount()
                .orElseThrow();
    }
}
