package dev.penstock.internal.command.backup.files;

import static dev.penstock.spi.ErrorCode.INVALID_CONFIG_PARAMETER;
import static dev.penstock.spi.ErrorCode.NOT_IMPLEMENTED;
import static dev.penstock.spi.ErrorCode.NO_BASE_BACKUP;

import dev.penstock.PenstockException;
import dev.penstock.internal.ingest.topic.KafkaStorage;
import dev.penstock.internal.sql.analyze.Analyzer;
import dev.penstock.internal.sql.context.FileFunctionCall;
import dev.penstock.internal.sql.syntax.BackupName;
import dev.penstock.internal.table.file.S3Location;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Url;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Opens the folders of one statement, with no keys but those that the statement gives. */
public final class BackupFolders implements AutoCloseable {
    private static final Pattern ARCHIVE = Pattern.compile("(?i)\\.(zipx?|tar(\\.\\w+)?|tgz|tzst|7z)$");

    /**
     * Keys that the statement gives, and may use for bases too.
     *
     * @param limit the URL of the named collection that they come from, below which they must stay
     */
    private record GivenKeys(S3Location location, Optional<S3Url> limit) {
        boolean mayServe(S3Url url) {
            return location.url().service().equals(url.service())
                    && limit.map(own -> url.toString().startsWith(own.toString().replaceFirst("/?$", "/")))
                            .orElse(true);
        }
    }

    private final BackupDestinations places;
    private final QueryContext context;

    /** The latest first. */
    private final Deque<GivenKeys> given = new ArrayDeque<>();

    private final List<ObjectStore> opened = new ArrayList<>();

    public BackupFolders(BackupDestinations places, QueryContext context) {
        this.places = places;
        this.context = context;
    }

    public BackupFolder named(BackupName name) {
        BackupFolder folder = name instanceof BackupName.OnS3 s3
                ? onS3(locate(Analyzer.fileCall(s3.call(), context)))
                : inDirectory(((BackupName.InDirectory) name).name());
        if (ARCHIVE.matcher(folder.address().name()).find()) {
            throw new PenstockException(
                    NOT_IMPLEMENTED,
                    "A backup as an archive is not supported. Leave the extension out of " + folder.address());
        }
        return folder;
    }

    /** The folder of a base, as a backup has recorded it. */
    public BackupFolder at(BackupFolder.Address address) {
        if (address.parent().isEmpty()) {
            return inDirectory(address.name());
        }
        S3Url url = S3Url.parse(address.parent() + address.name());
        return onS3(new S3Location(
                url,
                accessTo(url)
                        .orElseThrow(() -> new PenstockException(
                                NO_BASE_BACKUP,
                                "The base backup %s is needed, and the statement has no keys for it. Give them with SETTINGS base_backup = S3(%1$s, 'key', 'secret')"
                                        .formatted(address)))));
    }

    private S3Location locate(FileFunctionCall call) {
        Map<String, Map<String, String>> configured =
                KafkaStorage.config(context).collections();
        S3Location own = S3Location.ofBackup(call, configured, context);
        if (own.access().credentials() instanceof S3Access.Anonymous) {
            Optional<S3Access> borrowed = accessTo(own.url());
            if (borrowed.isPresent()) {
                return new S3Location(own.url(), borrowed.get());
            }
        }
        given.addFirst(new GivenKeys(
                own,
                call.ofCollectionAlone()
                        .map(alone ->
                                S3Location.ofBackup(alone, configured, context).url())));
        return own;
    }

    /** Keys for the same bucket come first. */
    private Optional<S3Access> accessTo(S3Url url) {
        return given.stream()
                .filter(keys -> keys.mayServe(url))
                .map(GivenKeys::location)
                .min(Comparator.comparing(location -> !location.url().bucket().equals(url.bucket())))
                .map(S3Location::access);
    }

    private BackupFolder onS3(S3Location location) {
        ObjectStore store = places.objectStores().open(location.url(), location.access());
        opened.add(store);
        return new S3BackupFolder(store, location.url(), places.scratch());
    }

    private BackupFolder inDirectory(String name) {
        return new LocalBackupFolder(
                places.directory()
                        .orElseThrow(() -> new PenstockException(
                                INVALID_CONFIG_PARAMETER,
                                "There is no directory for backups. Set backup_dir in the server's config")),
                name,
                places.disk());
    }

    @Override
    public void close() {
        opened.forEach(ObjectStore::close);
    }
}
