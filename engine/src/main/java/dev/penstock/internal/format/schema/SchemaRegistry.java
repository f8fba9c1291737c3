package dev.penstock.internal.format.schema;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.spi.SqlQuoting;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * A client of one Confluent schema registry, which caches schemas and ids for the whole node. Failures are not cached.
 */
public final class SchemaRegistry {
    /** The address holds the credentials, so that nobody is served what another's password fetched. */
    private record Key(RegistryAddress address, String question) {}

    static final class Caches {
        private static final long CHARACTERS = 32L << 20;
        private static final int CHARACTERS_OF_AN_ENTRY = 512;
        private static final Duration SUBJECT_LIFETIME = Duration.ofMinutes(1);

        private volatile boolean dropped;

        /** An id never changes its meaning while its registry lasts, so nothing expires. */
        private final Cache<Key, RegisteredSchema> schemas = CacheBuilder.newBuilder()
                .maximumWeight(CHARACTERS)
                .weigher((Key key, RegisteredSchema schema) -> CHARACTERS_OF_AN_ENTRY + (int) schema.length())
                .build();

        private final Cache<Key, Integer> ids = CacheBuilder.newBuilder()
                .maximumWeight(CHARACTERS)
                .weigher((Key key, Integer id) ->
                        CHARACTERS_OF_AN_ENTRY + key.question().length())
                .expireAfterWrite(SUBJECT_LIFETIME)
                .build();

        void drop() {
            dropped = true;
        }
    }

    private final RegistryAddress address;
    private final BoundedHttp http;
    private final Caches caches;

    SchemaRegistry(RegistryAddress address, BoundedHttp http, Caches caches) {
        this.address = address;
        this.http = http;
        this.caches = caches;
    }

    /**
     * Whether the schema cache was dropped. The caller must then forget what it got from this instance, and get a new
     * one.
     */
    public boolean isDropped() {
        return caches.dropped;
    }

    /** Fails with a {@link DataException} only if the registry says that it does not know the id. */
    public RegisteredSchema schema(SchemaId id) {
        String question = id instanceof SchemaId.Numbered numbered ? id + " " + numbered.subject() : id.toString();
        return cached(caches.schemas, question, () -> new RegistryCall(http, address).schema(id));
    }

    public int latestId(String subject) {
        return cached(caches.ids, SqlQuoting.string(subject), () -> new RegistryCall(http, address).latestId(subject));
    }

    /** Returns the schema's id, which it may already have. */
    public int registerAvro(String subject, String schema) {
        return cached(
                caches.ids,
                SqlQuoting.string(subject) + schema,
                () -> new RegistryCall(http, address).register(subject, schema));
    }

    private <T> T cached(Cache<Key, T> cache, String question, Supplier<T> call) {
        Key key = new Key(address, question);
        T answer = cache.getIfPresent(key);
        if (answer == null) {
            answer = call.get();
            cache.put(key, answer);
        }
        return answer;
    }
}
