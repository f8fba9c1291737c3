package dev.penstock.internal.ingest.kafka;

import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.config.ClientSettings;
import dev.penstock.internal.ingest.config.KafkaPropertyKey;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/** Reads the values that a client logs in with. A file is read again for each new client. */
final class KafkaCredentialReader {
    private static final int MAXIMUM_FILE_BYTES = 4 << 20;

    private KafkaCredentialReader() {}

    static String require(ClientSettings settings, KafkaPropertyKey key) {
        return find(settings, key)
                .orElseThrow(() -> new PenstockException(
                        BAD_ARGUMENTS,
                        "security_protocol is %s, and %s is missing. Give %s"
                                .formatted(
                                        settings.protocol(),
                                        key,
                                        key.use() == KafkaPropertyKey.Use.OPERATOR
                                                ? "it in the server's config"
                                                : "kafka_" + key)));
    }

    /** A value wins over a file. */
    static Optional<String> find(ClientSettings settings, KafkaPropertyKey key) {
        return settings.find(key)
                .or(() -> key.location().flatMap(location -> settings.path(key).map(path -> read(location, path))));
    }

    private static String read(KafkaPropertyKey key, String path) {
        try {
            Path place = Path.of(path);
            return key == KafkaPropertyKey.SSL_CA_LOCATION && Files.isDirectory(place)
                    ? certificates(place)
                    : text(place);
        } catch (IOException e) {
            throw new PenstockException(INVALID_CONFIG_PARAMETER, "Cannot read " + key + ": " + e, e);
        }
    }

    /** A directory of CAs, as OpenSSL keeps them, such as {@code /etc/ssl/certs}. */
    private static String certificates(Path directory) throws IOException {
        Set<String> texts = new LinkedHashSet<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*.{pem,crt,[0-9]}")) {
            for (Path file : files) {
                if (Files.isRegularFile(file)) {
                    texts.add(text(file));
                }
            }
        }
        return String.join("\n", texts);
    }

    private static String text(Path path) throws IOException {
        try (InputStream file = Files.newInputStream(path)) {
            byte[] content = file.readNBytes(MAXIMUM_FILE_BYTES + 1);
            if (content.length > MAXIMUM_FILE_BYTES) {
                throw new IOException("It has more than " + MAXIMUM_FILE_BYTES + " bytes");
            }
            return new String(content, UTF_8).replaceFirst("\r?\n\\z", "");
        }
    }
}
