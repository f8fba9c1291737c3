package dev.penstock.internal.parts.replica;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import dev.penstock.internal.base.setting.MemoryBudget;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import java.util.function.Supplier;

/** The footers of the parts that were read last. A part never changes, so an entry is never stale, and only ages out. */
final class FooterCache {
    private record Key(PartId id, FileChecksum contents) {}

    private final Cache<Key, PartFooter> footers = CacheBuilder.newBuilder()
            .maximumWeight(MemoryBudget.PART_FOOTERS.bytes())
            .<Key, PartFooter>weigher((key, footer) -> Ints.saturatedCast(footer.sizeBytes()))
            .build();

    /** Two threads may both read a footer, which is cheaper than making one wait. */
    PartFooter get(Part part, Supplier<PartFooter> reader) {
        Key key = new Key(part.file(), part.contents());
        PartFooter footer = footers.getIfPresent(key);
        if (footer == null) {
            footer = reader.get();
            footers.put(key, footer);
        }
        return footer;
    }
}
