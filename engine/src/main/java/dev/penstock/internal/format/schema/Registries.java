package dev.penstock.internal.format.schema;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import java.util.function.IntFunction;

/** What the users of schema registries share: the connections, and the schemas already fetched. */
public final class Registries {
    private static final long CACHED_CHARACTERS = 32L << 20;
    private static final int CHARACTERS_OF_AN_ENTRY = 512;

    /** The address holds the credentials, so that nobody is served a schema that another's password fetched. */
    private record Key(RegistryAddress address, int id) {}

    private final RegistryHttp http = new RegistryHttp();

    /** An id never changes its meaning, so nothing expires. */
    private final Cache<Key, RegisteredSchema> schemas = CacheBuilder.newBuilder()
            .maximumWeight(CACHED_CHARACTERS)
            .weigher((Key key, RegisteredSchema schema) -> CHARACTERS_OF_AN_ENTRY + (int) schema.length())
            .build();

    /**
     * Gives the schemas of a registry by their ids. Only an id that the registry says it does not know is a {@link
     * DataException}, and that answer is never cached.
     */
    public IntFunction<RegisteredSchema> at(String url) {
        RegistryAddress address = RegistryAddress.parse(url);
        return id -> {
            Key key = new Key(address, id);
            RegisteredSchema schema = schemas.getIfPresent(key);
            if (schema == null) {
                schema = new SchemaFetch(http, address).byId(id);
                schemas.put(key, schema);
            }
            return schema;
        };
    }
}
