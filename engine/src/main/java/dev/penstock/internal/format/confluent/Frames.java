package dev.penstock.internal.format.confluent;

import static dev.penstock.internal.error.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.internal.error.ErrorCode.INCORRECT_DATA;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.penstock.internal.error.DataException;
import dev.penstock.internal.error.PenstockException;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.Recent;
import dev.penstock.internal.format.schema.RegisteredSchema;
import dev.penstock.internal.format.schema.Registry;
import dev.penstock.internal.format.schema.SchemaSources;
import dev.penstock.internal.setting.FormatSettings;
import dev.penstock.internal.setting.Settings;
import java.time.Duration;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads and writes the start of messages, and keeps what a format makes of each schema. */
public final class Frames<T> {
    static final int BYTES = 1 + Integer.BYTES;
    private static final int KEPT_SCHEMAS = 256;

    /** A run of messages with one bad id then costs one request, and a new schema is still seen soon. */
    private static final Duration REFUSAL_LIFETIME = Duration.ofSeconds(1);

    private final String format;
    private final Supplier<Registry> registries;
    private final Function<RegisteredSchema, T> preparation;
    private final Cache<Integer, DataException> refusals = CacheBuilder.newBuilder()
            .maximumSize(KEPT_SCHEMAS)
            .expireAfterWrite(REFUSAL_LIFETIME)
            .build();
    private Registry registry;
    private Recent<Integer, T> prepared = new Recent<>(KEPT_SCHEMAS);
    private int lastId;
    private @Nullable T last;

    /** @param preparation throws a DataException at a schema that it cannot use */
    public Frames(String format, Settings settings, SchemaSources schemas, Function<RegisteredSchema, T> preparation) {
        this.format = format;
        this.registries = () -> schemas.registry(settings);
        this.preparation = preparation;
        registry = registries.get();
    }

    /** The subject whose schema an encoder writes with. */
    public static String subject(Settings settings) {
        String subject = settings.get(FormatSettings.REGISTRY_SUBJECT);
        if (subject.isEmpty()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Writing this format needs " + FormatSettings.REGISTRY_SUBJECT.name() + ", such as 'events-value'");
        }
        return subject;
    }

    public static BinaryWriter writer(int id) {
        return (row, output) -> output.bigEndian(id, BYTES);
    }

    public T read(BinaryInput input) {
        int magic = input.unsignedByte();
        if (magic != 0) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The message starts with the byte 0x%02X, and not with the zero and the schema id of Confluent's framing. Check the format"
                            .formatted(magic));
        }
        int id = Integer.reverseBytes(input.littleEndianInt());
        if (registry.isDropped()) {
            registry = registries.get();
            prepared = new Recent<>(KEPT_SCHEMAS);
            refusals.invalidateAll();
            last = null;
        }
        if (last == null || id != lastId) {
            last = prepared.get(id, this::prepareUnlessRefused);
            lastId = id;
        }
        return last;
    }

    private T prepareUnlessRefused(int id) {
        DataException refusal = refusals.getIfPresent(id);
        if (refusal != null) {
            throw refusal;
        }
        try {
            return prepare(id);
        } catch (DataException e) {
            refusals.put(id, e);
            throw e;
        }
    }

    private T prepare(int id) {
        if (id < 0) {
            throw new DataException(INCORRECT_DATA, "No schema can have the id " + id + ". Check the format");
        }
        RegisteredSchema schema = registry.schema(id);
        if (!schema.format().equals(format)) {
            throw new DataException(
                    INCORRECT_DATA,
                    "Schema %d is %s, which %s cannot read. Use %s"
                            .formatted(id, schema.type(), format, schema.format()));
        }
        try {
            return preparation.apply(schema);
        } catch (DataException e) {
            throw e.within("Schema " + id + " (" + schema.type() + ")");
        }
    }
}
