package dev.penstock.internal.ingest.consume;

import com.google.common.collect.Comparators;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.format.UnknownKey;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The keys of committed messages that no column reads. Of more than {@link UnknownKey#MAXIMUM_KEYS}, the most frequent are
 * kept, so that keys which are data, such as ids, cannot crowd out a new field.
 */
public record SchemaDrift(List<Sighting> sightings) {
    public static final SchemaDrift NONE = new SchemaDrift(List.of());

    private static final Comparator<Sighting> KEPT_FIRST = Comparator.<Sighting>comparingLong(
                    sighting -> sighting.key().count())
            .thenComparing(Sighting::last)
            .reversed();

    /** The times are those of the first and the last commit that had the key. */
    public record Sighting(UnknownKey key, Instant first, Instant last) {
        private Sighting plus(Sighting other) {
            return new Sighting(
                    key.plus(other.key), Comparators.min(first, other.first), Comparators.max(last, other.last));
        }
    }

    static SchemaDrift of(List<UnknownKey> keys, Instant time) {
        return new SchemaDrift(
                keys.stream().map(key -> new Sighting(key, time, time)).toList());
    }

    public SchemaDrift plus(SchemaDrift other) {
        if (other.sightings.isEmpty()) {
            return this;
        }
        Map<List<String>, Sighting> both = new LinkedHashMap<>();
        Stream.concat(sightings.stream(), other.sightings.stream())
                .forEach(sighting -> both.merge(sighting.key().path(), sighting, Sighting::plus));
        return new SchemaDrift(both.values().stream()
                .sorted(KEPT_FIRST)
                .limit(UnknownKey.MAXIMUM_KEYS)
                .toList());
    }

    /** Without the keys that an ALTER has given a column. */
    public SchemaDrift unknownTo(List<Field> columns) {
        return new SchemaDrift(sightings.stream()
                .filter(sighting -> sighting.key().isUnknownTo(columns))
                .toList());
    }
}
