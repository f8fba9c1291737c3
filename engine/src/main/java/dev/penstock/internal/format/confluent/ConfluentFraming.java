package dev.penstock.internal.format.confluent;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INCORRECT_DATA;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.column.Bytes;
import dev.penstock.internal.base.error.DataException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.Decoder;
import dev.penstock.internal.format.DecoderContext;
import dev.penstock.internal.format.binary.BinaryInput;
import dev.penstock.internal.format.binary.BinaryWriter;
import dev.penstock.internal.format.binary.SchemaReaderCache;
import dev.penstock.internal.format.schema.RegisteredSchema;
import dev.penstock.internal.format.schema.SchemaId;
import dev.penstock.internal.format.schema.SchemaRegistry;
import java.time.Duration;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes Confluent's wire format, in which a message starts with the registry id of its schema or has that id
 * in a header. That prefix is called a frame here. The class also caches what a format prepares from each schema.
 */
public final class ConfluentFraming<T> {
    public static final String SCHEMA_HEADER = "__value_schema_id";

    static final int BYTES = 1 + Integer.BYTES;

    /** The first byte of a frame says which kind of id follows. */
    private static final int NUMBER = 0;

    private static final int GUID = 1;
    private static final int KEPT_SCHEMAS = 256;

    /**
     * How long a failure to get a schema is cached. Many messages with one bad id then cost one request, and a newly
     * registered schema is still seen soon.
     */
    private static final Duration FAILURE_LIFETIME = Duration.ofSeconds(1);

    private final String format;
    private final Supplier<SchemaRegistry> registries;
    private final Function<RegisteredSchema, T> preparation;
    private final Cache<SchemaId, DataException> recentFailures = CacheBuilder.newBuilder()
            .maximumSize(KEPT_SCHEMAS)
            .expireAfterWrite(FAILURE_LIFETIME)
            .build();
    private SchemaRegistry registry;
    private SchemaReaderCache<SchemaId, T> prepared = new SchemaReaderCache<>(KEPT_SCHEMAS);
    private final BinaryInput header = new BinaryInput();
    private boolean headerDue;
    private String topic = "";

    /** The bytes of the last id that was read, by which a run of messages with one schema is known. */
    private byte[] lastId = Bytes.EMPTY.array();

    private @Nullable T last;

    /** @param preparation throws a DataException at a schema that it cannot use */
    public ConfluentFraming(String format, DecoderContext context, Function<RegisteredSchema, T> preparation) {
        this.format = format;
        this.registries = () -> context.schemas().registry(context.settings());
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

    /** See {@link Decoder#setOrigin}. */
    public void setOrigin(String messageTopic, @Nullable Bytes schemaHeader) {
        if (!messageTopic.equals(topic)) {
            topic = messageTopic;
            last = null;
        }
        headerDue = schemaHeader != null;
        if (schemaHeader != null) {
            header.reset(schemaHeader.array(), 0, schemaHeader.length());
        }
    }

    /** Whether the next frame is in a header. A record then follows even if the message has no bytes. */
    public boolean isHeaderDue() {
        return headerDue;
    }

    /** The input that holds the next frame. */
    public BinaryInput source(BinaryInput message) {
        return headerDue ? header : message;
    }

    /** Reads the id of the next frame from its {@link #source}. */
    public T read(BinaryInput message) {
        BinaryInput input = source(message);
        boolean inHeader = headerDue;
        headerDue = false;
        if (registry.isDropped()) {
            registry = registries.get();
            prepared = new SchemaReaderCache<>(KEPT_SCHEMAS);
            recentFailures.invalidateAll();
            last = null;
        }
        if (last == null || !input.take(lastId)) {
            int from = input.position();
            last = prepared.get(readId(input, inHeader, topic), this::prepareUnlessFailedRecently);
            lastId = Arrays.copyOfRange(input.bytes(), from, input.position());
        }
        return last;
    }

    /**
     * Confluent's serializers write a GUID only in a header. A topic's subject is named as they name it by default.
     *
     * @param topic empty for data that comes from none
     */
    public static SchemaId readId(BinaryInput input, boolean inHeader, String topic) {
        int kind = input.unsignedByte();
        if (kind == GUID && inHeader) {
            return new SchemaId.Guid(new UUID(input.bigEndian(Long.BYTES), input.bigEndian(Long.BYTES)));
        }
        if (kind != NUMBER) {
            throw new DataException(
                    INCORRECT_DATA,
                    "The %s starts with the byte 0x%02X, and not with the zero and the schema id of Confluent's framing. Check the format"
                            .formatted(inHeader ? "header " + SCHEMA_HEADER : "message", kind));
        }
        int number = Integer.reverseBytes(input.littleEndianInt());
        if (number < 0) {
            throw new DataException(INCORRECT_DATA, "No schema can have the id " + number + ". Check the format");
        }
        return new SchemaId.Numbered(number, topic.isEmpty() ? "" : topic + "-value");
    }

    private T prepareUnlessFailedRecently(SchemaId id) {
        DataException refusal = recentFailures.getIfPresent(id);
        if (refusal != null) {
            throw refusal;
        }
        try {
            return prepare(id);
        } catch (DataException e) {
            recentFailures.put(id, e);
            throw e;
        }
    }

    private T prepare(SchemaId id) {
        RegisteredSchema schema = registry.schema(id);
        if (!schema.format().equals(format)) {
            throw new DataException(
                    INCORRECT_DATA,
                    "Schema %s is %s, which %s cannot read. Use %s"
                            .formatted(id, schema.type(), format, schema.format()));
        }
        try {
            return preparation.apply(schema);
        } catch (DataException e) {
            throw e.within("Schema " + id + " (" + schema.type() + ")");
        }
    }
}
