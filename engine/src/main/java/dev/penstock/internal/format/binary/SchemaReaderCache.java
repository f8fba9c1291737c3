package dev.penstock.internal.format.binary;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * A small least-recently-used cache for one thread, in which a decoder keeps the readers that it built for schemas. It
 * can be consulted for each message, and a hit in Guava's cache takes seven times as long (see docs/performance.md).
 */
public final class SchemaReaderCache<K, V> {
    private final int maximumSize;

    private final Map<K, V> values = new LinkedHashMap<>(16, 0.75f, true);

    public SchemaReaderCache(int maximumSize) {
        this.maximumSize = maximumSize;
    }

    public V get(K key, Function<K, V> maker) {
        V value = values.computeIfAbsent(key, maker);
        if (values.size() > maximumSize) {
            values.remove(values.keySet().iterator().next());
        }
        return value;
    }
}
