package dev.penstock.internal.parts.replica;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;

/** The footers of the parts, or of the projections, that were read last. A part never changes, so an entry is never stale, and only ages out. */
final class FooterCache<T> {
    private record Key(PartId id, FileChecksum contents, long offset) {}

    private final Cache<Key, T> footers;

    FooterCache(long maximumBytes, ToLongFunction<T> sizeBytes) {
        footers = CacheBuilder.newBuilder()
                .maximumWeight(maximumBytes)
                .<Key, T>weigher((key, footer) -> Ints.saturatedCast(sizeBytes.applyAsLong(footer)))
                .build();
    }

    boolean has(Part part, long offset) {
        return footers.getIfPresent(new Key(part.file(), part.contents(), offset)) != null;
    }

    void clear() {
        footers.invalidateAll();
    }

    /**
     * Two threads may both read a footer, which is cheaper than making one wait.
     *
     * @param offset where in the part the file that has this footer starts
     */
    T get(Part part, long offset, Supplier<T> reader) {
        Key key = new Key(part.file(), part.contents(), offset);
        T footer = footers.getIfPresent(key);
        if (footer == null) {
            footer = reader.get();
            footers.put(key, footer);
        }
        return footer;
    }
}
