package dev.penstock.internal.format.protobuf;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CANNOT_PARSE_PROTOBUF_SCHEMA;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.FormatSettings;
import dev.penstock.internal.base.setting.Settings;
import dev.penstock.internal.format.protobuf.ProtoFieldType.Message;
import dev.penstock.internal.format.schema.SchemaFiles;
import dev.penstock.internal.format.schema.SchemaSources;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Loads the Protobuf message type that {@code format_schema} names. The parsed schema is cached until its files change.
 */
final class ProtoSchemaLoader {
    private static final int CACHED_CHARACTERS = 16 << 20;

    /** A schema, and the texts that it was made from, by their names. One that is empty is no file. */
    private record Parsed(ProtoSchema schema, Map<String, Optional<String>> texts) {
        int length() {
            return texts.values().stream()
                    .mapToInt(text -> text.orElse("").length())
                    .sum();
        }
    }

    /** An encoder may serve just one message. An entry is used only while the files still hold its texts. */
    private static final Cache<String, Parsed> PARSED = CacheBuilder.newBuilder()
            .maximumWeight(CACHED_CHARACTERS)
            .weigher((String file, Parsed parsed) -> parsed.length())
            .build();

    private final SchemaFiles directory;
    private final String file;
    private final String messageName;

    ProtoSchemaLoader(Settings settings, SchemaSources schemas) {
        String given = settings.get(FormatSettings.SCHEMA);
        int colon = given.lastIndexOf(':');
        if (colon < 1 || colon == given.length() - 1) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "Protobuf needs format_schema or kafka_schema, as 'file.proto:Message'. The file lies in format_schemas in the data directory");
        }
        directory = schemas.files();
        file = SchemaFiles.withExtension(given.substring(0, colon), ".proto");
        messageName = given.substring(colon + 1);
    }

    /** The same object for as long as no file changes. */
    Message message() {
        Parsed parsed = PARSED.getIfPresent(file);
        if (parsed == null || !isCurrent(parsed)) {
            parsed = parse();
            PARSED.put(file, parsed);
        }
        return parsed.schema().message(messageName);
    }

    private boolean isCurrent(Parsed parsed) {
        return parsed.texts().entrySet().stream()
                .allMatch(text -> directory.read(text.getKey()).equals(text.getValue()));
    }

    private Parsed parse() {
        Map<String, Optional<String>> texts = new HashMap<>();
        Function<String, Optional<String>> reader = name -> texts.computeIfAbsent(name, directory::read);
        ProtoFileWithImports files =
                ProtoFileWithImports.parse(file, reader.apply(file).orElseThrow(() -> missing(file)), reader);
        if (!files.missing().isEmpty()) {
            throw missing(files.missing().get(0));
        }
        return new Parsed(new ProtoSchema(files, true), texts);
    }

    private static PenstockException missing(String name) {
        return SchemaFiles.missing(CANNOT_PARSE_PROTOBUF_SCHEMA, name);
    }
}
