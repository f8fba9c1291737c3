package dev.penstock.internal.sql.optimize;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.sql.plan.Relation.RowRange;
import dev.penstock.internal.sql.plan.Relation.ScannedFile;
import dev.penstock.internal.sql.plan.Term;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Remembers in which rows of a part's file a filter has found nothing. A file never changes and its path is never used again,
 * so no entry goes stale, and one cache serves the whole process.
 */
final class QueryConditionCache {
    /** A filter is known by its table, its fingerprint and the settings that it was planned under. */
    record Key(String table, List<Object> fingerprint, Map<String, String> settings) {}

    /**
     * What is known about one file.
     *
     * @param examined the rows that the filter has been run on
     * @param failing those of them that are sure to fail it
     */
    private record Finding(ImmutableRangeSet<Long> examined, ImmutableRangeSet<Long> failing) {
        static final Finding NONE = new Finding(ImmutableRangeSet.of(), ImmutableRangeSet.of());
    }

    /** The fingerprint is stored once for each filter, and the findings refer to it by the filter's identity. */
    static final class KnownFilter {
        private volatile boolean isGivenUp;

        private KnownFilter() {}

        /** Whether an examination has failed, or has shown that there is little to skip. */
        boolean isGivenUp() {
            return isGivenUp;
        }

        void giveUp() {
            isGivenUp = true;
        }
    }

    private record FileKey(KnownFilter filter, Path file) {}

    private static final int ENTRY_BYTES = 512;
    private static final int VALUE_BYTES = 96;

    private final Cache<Key, KnownFilter> filters = CacheBuilder.newBuilder()
            .maximumWeight(MemoryBudget.QUERY_CONDITIONS.bytes() / 4)
            .<Key, KnownFilter>weigher((key, filter) -> ENTRY_BYTES
                    + sizeBytes(key.fingerprint())
                    + key.settings().toString().length())
            .build();
    private final Cache<FileKey, Finding> findings = CacheBuilder.newBuilder()
            .maximumWeight(MemoryBudget.QUERY_CONDITIONS.bytes() * 3 / 4)
            .<FileKey, Finding>weigher((key, finding) ->
                    ENTRY_BYTES + VALUE_BYTES * finding.failing().asRanges().size())
            .build();

    private static int sizeBytes(@Nullable Object value) {
        if (value instanceof Term.Constant constant) {
            return VALUE_BYTES + sizeBytes(constant.value());
        }
        if (value instanceof List<?> list) {
            return list.stream().mapToInt(QueryConditionCache::sizeBytes).sum();
        }
        return value instanceof Bytes text ? VALUE_BYTES + text.length() : 2 * Long.BYTES;
    }

    /** Empty the first time that a filter is seen, since most filters never come again. */
    Optional<KnownFilter> recall(Key key) {
        return Optional.ofNullable(filters.asMap().putIfAbsent(key, new KnownFilter()));
    }

    /** The rows to be read that the filter has not been run on. */
    List<RowRange> unexamined(KnownFilter filter, ScannedFile file) {
        return without(file, finding(filter, file).examined());
    }

    /** The rows to be read, less those that are sure to fail. */
    List<RowRange> mayPass(KnownFilter filter, ScannedFile file) {
        return without(file, finding(filter, file).failing());
    }

    void record(KnownFilter filter, ScannedFile examined, List<RowRange> passing) {
        Finding before = finding(filter, examined);
        ImmutableRangeSet<Long> rows = setOf(examined.ranges());
        findings.put(
                new FileKey(filter, examined.path()),
                new Finding(before.examined().union(rows), before.failing().union(rows.difference(setOf(passing)))));
    }

    private Finding finding(KnownFilter filter, ScannedFile file) {
        return Objects.requireNonNullElse(findings.getIfPresent(new FileKey(filter, file.path())), Finding.NONE);
    }

    private static List<RowRange> without(ScannedFile file, RangeSet<Long> rows) {
        return setOf(file.ranges()).difference(rows).asRanges().stream()
                .map(range -> new RowRange(range.lowerEndpoint(), range.upperEndpoint()))
                .toList();
    }

    private static ImmutableRangeSet<Long> setOf(List<RowRange> ranges) {
        return ImmutableRangeSet.unionOf(
                Lists.transform(ranges, range -> Range.closedOpen(range.first(), range.end())));
    }
}
