package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.BACKUP_DAMAGED;
import static dev.penstock.spi.ErrorCode.BACKUP_NOT_FOUND;
import static dev.penstock.spi.ErrorCode.BACKUP_VERSION_NOT_SUPPORTED;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.ByteStreams;
import dev.penstock.PenstockException;
import dev.penstock.internal.command.backup.files.BackupFolder;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.parts.disk.DamagedCopyException;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import dev.penstock.spi.TimeZones;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The files of one backup. The manifest comes last. It has the checksum of the inventory, which has those of the parts. */
final class BackupFiles {
    private static final Logger LOG = LoggerFactory.getLogger(BackupFiles.class);

    /** Format 1 holds one node, and has no base. */
    private static final int FORMAT_VERSION = 2;

    private static final String MANIFEST = "manifest.json";
    private static final String INVENTORY = "inventory.json";
    private static final ObjectMapper JSON = new ObjectMapper();

    private record Manifest(
            int format,
            String created,
            FileChecksum inventory,
            @Nullable String timeZone) {}

    /** @param fingerprint tells the backup from any other that has had its name */
    record Contents(BackupInventory inventory, String fingerprint) {}

    private final BackupFolder folder;

    BackupFiles(BackupFolder folder) {
        this.folder = folder;
    }

    BackupFolder folder() {
        return folder;
    }

    void add(Part part, InputStream source) throws IOException {
        if (!folder.write(fileName(part.id()), source).equals(part.contents())) {
            throw new PenstockException(
                    CORRUPTED_DATA,
                    "Part %s is damaged, so no backup was made. Restore its file %s, or drop the part"
                            .formatted(part.name(), fileName(part.id())));
        }
    }

    void remove(Set<UUID> parts) throws IOException {
        folder.delete(parts.stream().map(BackupFiles::fileName).toList());
    }

    void finish(BackupInventory inventory, Instant now) throws IOException {
        FileChecksum contents = folder.write(INVENTORY, json(inventory));
        folder.writeLast(
                MANIFEST,
                json(new Manifest(
                        FORMAT_VERSION,
                        now.toString(),
                        contents,
                        TimeZones.server().getId())));
    }

    /** Removes a backup that has failed. */
    void discard() {
        try {
            folder.discard();
        } catch (IOException | PenstockException e) {
            LOG.warn("Cannot delete the unfinished backup {}: {}", folder.address(), e.toString());
        }
    }

    Contents read() throws IOException {
        Manifest manifest = manifest();
        if (manifest.timeZone() != null && !isTimeZone(manifest.timeZone())) {
            throw damaged(MANIFEST + " names no time zone that exists");
        }
        if (!TimeZones.isServers(manifest.timeZone())) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    "The backup was made in the time zone %s, and its keys would change in %s. Restore it on a server with the same timezone"
                            .formatted(Objects.requireNonNullElse(manifest.timeZone(), "UTC"), TimeZones.server()));
        }
        FileChecksum expected = manifest.inventory();
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try (InputStream input = open(INVENTORY)) {
            if (!FileChecksum.copy(ByteStreams.limit(input, expected.sizeBytes() + 1), text)
                    .equals(expected)) {
                throw damaged(INVENTORY + " does not match its checksum");
            }
        }
        return new Contents(
                EntryCodec.decode(new StoreEntry(INVENTORY, text.toString(UTF_8), 0), BackupInventory.class),
                manifest.created() + " " + expected.sizeBytes() + " " + expected.checksum());
    }

    private static boolean isTimeZone(String name) {
        try {
            ZoneId unused = ZoneId.of(name);
            return true;
        } catch (DateTimeException e) {
            return false;
        }
    }

    private Manifest manifest() throws IOException {
        try (InputStream input = folder.open(MANIFEST)) {
            JsonNode manifest = JSON.readTree(input);
            int format = manifest.path("format").asInt();
            if (format > FORMAT_VERSION) {
                throw new PenstockException(
                        BACKUP_VERSION_NOT_SUPPORTED,
                        "Backup %s is in format %d, and this Penstock reads up to format %d. Use the newer release that wrote it"
                                .formatted(folder.address(), format, FORMAT_VERSION));
            }
            if (format > 0 && manifest.hasNonNull("inventory")) {
                return JSON.treeToValue(manifest, Manifest.class);
            }
        } catch (NoSuchFileException e) {
            throw folder.exists()
                    ? damaged(MANIFEST + " is missing, so it was never finished")
                    : new PenstockException(BACKUP_NOT_FOUND, "Backup " + folder.address() + " does not exist", e);
        } catch (JsonProcessingException | CharConversionException e) {
            LOG.debug("The manifest is not JSON", e);
        }
        throw damaged(MANIFEST + " cannot be read");
    }

    /** Copies a part's file into the data directory, where it is nobody's until a commit names it. */
    NewPart copy(Part part, UUID table, PartStore files) throws IOException {
        PartId id = new PartId(table, UUID.randomUUID());
        try (InputStream input = open(fileName(part.id()))) {
            files.write(id, part.contents(), input);
        } catch (DamagedCopyException e) {
            throw damaged(fileName(part.id()) + " does not match its checksum");
        }
        return NewPart.copyOf(part, id, part.contents());
    }

    private InputStream open(String file) throws IOException {
        try {
            return folder.open(file);
        } catch (NoSuchFileException e) {
            throw damaged(file + " is missing");
        }
    }

    private static InputStream json(Object value) {
        return new ByteArrayInputStream(EntryCodec.encode(value).getBytes(UTF_8));
    }

    private static String fileName(UUID part) {
        return part + ".parquet";
    }

    private PenstockException damaged(String problem) {
        return new PenstockException(
                BACKUP_DAMAGED,
                "Backup " + folder.address() + " is damaged: " + problem + ". Use another copy or another backup");
    }
}
