package dev.penstock.internal.meta.catalog;

import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.penstock.PenstockException;
import dev.penstock.internal.meta.store.MetaStore;
import dev.penstock.internal.meta.store.StoreEntry;
import java.util.stream.Stream;

/** Converts the catalog's records to and from the JSON of the store's entries. */
public final class EntryCodec {
    private static final ObjectMapper JSON =
            new ObjectMapper().setVisibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE);

    private EntryCodec() {}

    public static String encode(Object value) {
        try {
            return JSON.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** The values below a key, as the store has them now. */
    public static <T> Stream<T> list(MetaStore store, StoreKey<T> parent) {
        return store.list(parent.path()).stream().map(entry -> decode(entry, parent.type()));
    }

    public static <T> T decode(StoreEntry entry, Class<T> type) {
        try {
            return JSON.readValue(entry.value(), type);
        } catch (JsonProcessingException e) {
            throw new PenstockException(
                    CORRUPTED_DATA,
                    "The store's entry " + entry.path() + " cannot be read: " + e.getOriginalMessage(),
                    e);
        }
    }
}
