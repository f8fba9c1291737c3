package dev.penstock.internal.meta.commit;

import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.store.StoreEntry;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The text of an entry that holds many others: JSON, gzipped, in Base64. */
final class CompressedJson {
    private CompressedJson() {}

    static String encode(Object value) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream output = new GZIPOutputStream(bytes)) {
            output.write(EntryCodec.encode(value).getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }

    static <T> T decode(StoreEntry entry, Class<T> type) {
        try (InputStream input =
                new GZIPInputStream(new ByteArrayInputStream(Base64.getDecoder().decode(entry.value())))) {
            return EntryCodec.decode(new StoreEntry(entry.path(), new String(input.readAllBytes(), UTF_8), 0), type);
        } catch (IOException | IllegalArgumentException e) {
            throw new PenstockException(CORRUPTED_DATA, "The store's entry " + entry.path() + " cannot be read", e);
        }
    }
}
