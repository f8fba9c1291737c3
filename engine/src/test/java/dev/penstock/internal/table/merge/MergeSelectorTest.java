package dev.penstock.internal.table.merge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MergeSelectorTest {
    private static final long MEBIBYTE = 1 << 20;

    @Test
    void aTrickleStaysInFewPartsAndEachByteIsRewrittenFewTimes() {
        List<Part> parts = new ArrayList<>();
        long rewrittenBytes = 0;
        int most = 0;
        for (int block = 1; block <= 20_000; block++) {
            Instant now = Instant.ofEpochMilli(100L * block);
            parts.add(part(block, 20_000, now));
            List<Part> chosen = MergeSelector.select(parts, part -> true, Long.MAX_VALUE, now)
                    .orElse(List.of());
            if (!chosen.isEmpty()) {
                long bytes = chosen.stream().mapToLong(Part::sizeBytes).sum();
                int first = parts.indexOf(chosen.get(0));
                chosen.clear();
                parts.add(first, part(block, bytes, now));
                rewrittenBytes += bytes;
            }
            most = Math.max(most, parts.size());
        }

        assertThat(most).isLessThan(60);
        assertThat(rewrittenBytes / (20_000L * 20_000)).isLessThan(8);
    }

    @Test
    void largePartsWaitInProportionToTheirSize() {
        List<Part> parts = IntStream.range(0, 5)
                .mapToObj(block -> part(block, 10 * MEBIBYTE, Instant.EPOCH))
                .toList();

        assertThat(MergeSelector.select(parts, part -> true, Long.MAX_VALUE, Instant.ofEpochSecond(49)))
                .isEmpty();
        assertThat(MergeSelector.select(parts, part -> true, Long.MAX_VALUE, Instant.ofEpochSecond(50)))
                .contains(parts);
    }

    @Test
    void aPartitionThatGetsNoNewPartsIsMergedAfterSomeSeconds() {
        List<Part> parts = List.of(part(0, MEBIBYTE, Instant.EPOCH), part(1, MEBIBYTE, Instant.EPOCH));

        assertThat(MergeSelector.select(parts, part -> true, Long.MAX_VALUE, Instant.ofEpochSecond(14)))
                .isEmpty();
        assertThat(MergeSelector.select(parts, part -> true, Long.MAX_VALUE, Instant.ofEpochSecond(15)))
                .contains(parts);
    }

    @Test
    void noMergeReachesAcrossAPartThatIsTaken() {
        List<Part> parts = IntStream.range(0, 9)
                .mapToObj(block -> part(block, 100, Instant.EPOCH))
                .toList();

        assertThat(MergeSelector.select(parts, part -> part.firstBlock() != 3, Long.MAX_VALUE, Instant.EPOCH))
                .contains(parts.subList(4, 9));
    }

    private static Part part(long block, long sizeBytes, Instant created) {
        return new NewPart(
                        new PartId(new UUID(0, 0), UUID.randomUUID()),
                        0,
                        new Part.Partition("all", "tuple()"),
                        1,
                        new FileChecksum(sizeBytes, 0),
                        List.of(),
                        Optional.empty())
                .asPart(block, block, 0, created);
    }
}
