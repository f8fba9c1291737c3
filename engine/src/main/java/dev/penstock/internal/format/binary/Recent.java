package dev.penstock.internal.format.binary;

import java.util.function.Function;
import java.util.LinkedHashMap;
import java.util.Map;

/** What a decoder has made of the schemas that it met most recently. */
public final class Recent<K, V> {
    private static final int MAXIMUM_SIZE = 256;

    private final Map<K, V> values = new LinkedHashMap<>(16, 0.75f, true);

    public V get(K key, Function<K, V> maker) {
        V value = values.computeIfAbsent(key, maker);
        if (values.size() > MAXIMUM_SIZE) {
            values.remove(values.keySet().iterator().next());
        }
        return value;
    }
}
