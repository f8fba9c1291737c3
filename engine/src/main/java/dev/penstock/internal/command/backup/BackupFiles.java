package dev.penstock.internal.command.backup;

import static dev.penstock.spi.ErrorCode.BACKUP_ALREADY_EXISTS;
import static dev.penstock.spi.ErrorCode.BACKUP_DAMAGED;
import static dev.penstock.spi.ErrorCode.BACKUP_NOT_FOUND;
import static dev.penstock.spi.ErrorCode.BACKUP_VERSION_NOT_SUPPORTED;
import static dev.penstock.spi.ErrorCode.BAD_ARGUMENTS;
import static dev.penstock.spi.ErrorCode.CORRUPTED_DATA;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.penstock.PenstockException;
import dev.penstock.internal.meta.catalog.EntryCodec;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.parts.disk.DamagedCopyException;
import dev.penstock.internal.parts.disk.Disk;
import dev.penstock.internal.parts.replica.NewPart;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import dev.penstock.spi.SqlQuoting;
import dev.penstock.spi.TimeZones;
import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The directory of one backup. The manifest comes last, once all else is synced. It has the checksum of the inventory,
 * which has those of the parts. Only the owner can read any of it, as in the data directory.
 */
final class BackupFiles {
    private static final Logger LOG = LoggerFactory.getLogger(BackupFiles.class);
    private static final int FORMAT_VERSION = 1;
    private static final String MANIFEST = "manifest.json";
    private static final String INVENTORY = "inventory.json";
    private static final Pattern NAME = Pattern.compile("\\w[\\w.:+=@-]{0,199}/?");
    private static final Pattern ARCHIVE = Pattern.compile("(?i)\\.(zipx?|tar(\\.\\w+)?|tgz|tzst|7z)$");
    private static final ObjectMapper JSON = new ObjectMapper();

    private record Manifest(
            int format,
            String created,
            FileChecksum inventory,
            @Nullable String timeZone) {}

    private final Path root;
    private final Path directory;
    private final String title;
    private final Disk disk;

    BackupFiles(Path root, String name, Disk disk) {
        if (!NAME.matcher(name).matches()) {
            throw new PenstockException(
                    BAD_ARGUMENTS,
                    SqlQuoting.string(name)
                            + " cannot name a backup, which is one directory inside backup_dir. Use up to 200 letters, digits and _ . : + = @ -, with a letter or a digit first");
        }
        if (ARCHIVE.matcher(name).find()) {
            throw new PenstockException(
                    NOT_IMPLEMENTED,
                    "A backup as an archive is not supported. Leave the extension out of " + SqlQuoting.string(name));
        }
        this.root = root.toAbsolutePath();
        this.directory = this.root.resolve(name);
        this.title = "Backup " + SqlQuoting.string(name);
        this.disk = disk;
    }

    void create() throws IOException {
        Files.createDirectories(root, permissions("rwx------"));
        try {
            Files.createDirectory(directory, permissions("rwx------"));
        } catch (FileAlreadyExistsException e) {
            throw new PenstockException(
                    BACKUP_ALREADY_EXISTS, title + " already exists. Choose another name, or delete " + directory, e);
        }
    }

    void add(Part part, Path source) throws IOException {
        try (InputStream input = Files.newInputStream(source)) {
            if (!write(fileName(part), input).equals(part.contents())) {
                throw new PenstockException(
                        CORRUPTED_DATA,
                        "Part %s is damaged, so no backup was made. Restore %s, or drop the part"
                                .formatted(part.name(), source));
            }
        }
    }

    void finish(BackupManifest inventory, Instant now) throws IOException {
        FileChecksum contents = write(INVENTORY, json(inventory));
        String unfinished = MANIFEST + ".new";
        write(
                unfinished,
                json(new Manifest(
                        FORMAT_VERSION,
                        now.toString(),
                        contents,
                        TimeZones.server().getId())));
        disk.sync(directory);
        disk.rename(directory.resolve(unfinished), directory.resolve(MANIFEST));
        disk.sync(directory);
        disk.sync(root);
        if (root.getParent() != null && Files.isReadable(root.getParent())) {
            disk.sync(root.getParent());
        }
    }

    /** Removes a backup that has failed. */
    void discard() {
        try {
            disk.delete(directory.resolve(MANIFEST));
            MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
        } catch (IOException e) {
            LOG.warn("Cannot delete {}: {}", directory, e.toString());
        }
    }

    BackupManifest inventory() throws IOException {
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
        try (InputStream input = open(INVENTORY)) {
            if (!FileChecksum.copy(input, OutputStream.nullOutputStream()).equals(expected)) {
                throw damaged(INVENTORY + " does not match its checksum");
            }
        }
        return EntryCodec.decode(
                new StoreEntry(INVENTORY, Files.readString(directory.resolve(INVENTORY)), 0), BackupManifest.class);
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
        if (!Files.isDirectory(directory)) {
            throw new PenstockException(BACKUP_NOT_FOUND, title + " does not exist in " + root);
        }
        if (Files.notExists(directory.resolve(MANIFEST))) {
            throw damaged(MANIFEST + " is missing, so it was never finished");
        }
        try (InputStream input = open(MANIFEST)) {
            JsonNode manifest = JSON.readTree(input);
            int format = manifest.path("format").asInt();
            if (format > FORMAT_VERSION) {
                throw new PenstockException(
                        BACKUP_VERSION_NOT_SUPPORTED,
                        "%s is in format %d, and this Penstock reads format %d. Use the newer release that wrote it"
                                .formatted(title, format, FORMAT_VERSION));
            }
            if (format == FORMAT_VERSION) {
                return JSON.treeToValue(manifest, Manifest.class);
            }
        } catch (JsonProcessingException | CharConversionException e) {
            LOG.debug("The manifest is not JSON", e);
        }
        throw damaged(MANIFEST + " cannot be read");
    }

    /** Copies a part's file into the data directory, where it is nobody's until a commit names it. */
    NewPart copy(Part part, UUID table, PartStore files) throws IOException {
        PartId id = new PartId(table, UUID.randomUUID());
        try (InputStream input = open(fileName(part))) {
            files.write(id, part.contents(), input);
        } catch (DamagedCopyException e) {
            throw damaged(fileName(part) + " does not match its checksum");
        }
        return NewPart.copyOf(part, id, part.contents());
    }

    private InputStream open(String file) throws IOException {
        try {
            return Files.newInputStream(directory.resolve(file));
        } catch (NoSuchFileException e) {
            throw damaged(file + " is missing");
        }
    }

    private FileChecksum write(String name, InputStream input) throws IOException {
        Path file = Files.createFile(directory.resolve(name), permissions("rw-------"));
        FileChecksum contents;
        try (OutputStream output = Files.newOutputStream(file)) {
            contents = FileChecksum.copy(input, output);
        }
        disk.sync(file);
        return contents;
    }

    private static FileAttribute<?> permissions(String permissions) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(permissions));
    }

    private static InputStream json(Object value) {
        return new ByteArrayInputStream(EntryCodec.encode(value).getBytes(UTF_8));
    }

    private static String fileName(Part part) {
        return part.id() + ".parquet";
    }

    private PenstockException damaged(String problem) {
        return new PenstockException(
                BACKUP_DAMAGED,
                title + " is damaged: " + problem + ". Nothing was restored. Use another copy or another backup");
    }
}
