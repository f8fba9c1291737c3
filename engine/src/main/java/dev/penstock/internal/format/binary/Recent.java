package dev.penstock.internal.format.binary;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;

/** What a decoder has made of the schemas that it met most recently. */
public final class Recent<K, V> {
    private final int maximumSize;

    private final Map<K, V> values = new LinkedHashMap<>(16, 0.75f, true);

    public Recent(int maximumSize) {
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
