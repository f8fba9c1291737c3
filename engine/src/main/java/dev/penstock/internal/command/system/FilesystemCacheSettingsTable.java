package dev.penstock.internal.command.system;

import dev.penstock.internal.parts.cache.CacheStatistics;
import dev.penstock.internal.parts.cache.FilesystemCache;
import dev.penstock.internal.table.query.SystemTable;
import java.util.stream.Stream;

/** {@code system.filesystem_cache_settings}: one row, with ClickHouse's columns and then the cache's counters. */
public final class FilesystemCacheSettingsTable {
    private FilesystemCacheSettingsTable() {}

    public static SystemTable of(FilesystemCache cache) {
        return new SystemTable.Builder<CacheStatistics>()
                .text("cache_name", row -> "default")
                .text("path", row -> row.directory().toString())
                .column("max_size", "UInt64", CacheStatistics::limitBytes)
                .column("current_size", "UInt64", CacheStatistics::usedBytes)
                .column("current_elements_num", "UInt64", CacheStatistics::files)
                .column("hits", "UInt64", CacheStatistics::hits)
                .column("misses", "UInt64", CacheStatistics::misses)
                .column("hit_bytes", "UInt64", CacheStatistics::hitBytes)
                .column("requests", "UInt64", CacheStatistics::requests)
                .column("fetched_bytes", "UInt64", CacheStatistics::fetchedBytes)
                .column("evictions", "UInt64", CacheStatistics::evictions)
                .build("filesystem_cache_settings", snapshot -> Stream.of(cache.statistics()));
    }
}
