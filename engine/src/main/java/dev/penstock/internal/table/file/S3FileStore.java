package dev.penstock.internal.table.file;

import com.google.common.base.CharMatcher;
import dev.penstock.PenstockException;
import dev.penstock.internal.base.setting.FileSettings;
import dev.penstock.internal.table.query.QueryContext;
import dev.penstock.spi.ErrorCode;
import dev.penstock.spi.s3.ObjectStore;
import dev.penstock.spi.s3.ObjectStore.ObjectInfo;
import dev.penstock.spi.s3.ObjectStores;
import dev.penstock.spi.s3.S3Access;
import dev.penstock.spi.s3.S3Url;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The objects of the table function {@code s3}. An address is a key. */
final class S3FileStore implements FileStore {

    private final ObjectStores stores;
    private final S3Url url;
    private final S3Access access;
    private final QueryContext context;

    /** What the listing has told, which spares a request for each object. */
    private final Map<String, ObjectInfo> listed = new HashMap<>();

    S3FileStore(ObjectStores stores, FileArguments arguments, QueryContext context) {
        this.stores = stores;
        this.context = context;
        S3Location location = S3Location.of(arguments);
        url = location.url();
        access = location.access();
        if (url.key().isEmpty() || url.key().matches("(?s).*\\?\\w[\\w-]*=.*")) {
            throw new PenstockException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The URL of s3 needs a key after its bucket, and takes no parameters. Read a signed URL with url()");
        }
    }

    @Override
    public String pattern() {
        return url.key();
    }

    @Override
    public List<Entry> list() {
        List<String> keys = Glob.find(
                Glob.expand(url.key()).stream().map(S3Location::checkedKey).toList(), this::list);
        if (keys.isEmpty() && context.settings().get(FileSettings.S3_REQUIRE_MATCH)) {
            throw new PenstockException(ErrorCode.FILE_DOESNT_EXIST, "No object matches " + url);
        }
        return keys.stream().map(this::entry).toList();
    }

    private void list(Glob glob, Consumer<String> visitor) {
        try (ObjectStore store = stores.open(url, access);
                Stream<ObjectInfo> objects = store.list(glob.prefix())) {
            objects.forEach(object -> {
                context.job().requireNotCancelled();
                // Consoles show an empty object whose key ends in a slash as a folder.
                if (!object.key().endsWith("/") && glob.regexp().matches(object.key())) {
                    listed.put(object.key(), object);
                    visitor.accept(object.key());
                }
            });
        }
    }

    private Entry entry(String key) {
        return new Entry(key, url.bucket() + "/" + key, url.withKey(key).toString());
    }

    private Optional<ObjectInfo> head(String key) {
        try (ObjectStore store = stores.open(url, access)) {
            return store.head(key);
        }
    }

    @Override
    public Optional<OpenFile> open(Entry file) {
        String key = file.address();
        Optional<ObjectInfo> found = Optional.ofNullable(listed.get(key)).or(() -> head(key));
        if (found.isEmpty() && !context.settings().get(FileSettings.S3_SKIP_MISSING)) {
            throw new PenstockException(ErrorCode.FILE_DOESNT_EXIST, "There is no object " + file);
        }
        return found.map(object -> {
            ObjectStore store = stores.open(url, access);
            return new OpenFile(
                    OptionalLong.of(object.sizeBytes()),
                    Optional.of(object.modified()),
                    () -> store.get(key),
                    Optional.of((offset, length) -> store.get(key, offset, length)),
                    store::close);
        });
    }

    @Override
    public Entry target(Optional<String> partition) {
        return entry(S3Location.checkedKey(FileStore.forPartition(url.key(), partition, CharMatcher.anyOf("*?{"))));
    }

    @Override
    public WriteMode writeMode(Entry file, OutputFileFormat encoding) {
        if (context.settings().get(FileSettings.S3_TRUNCATE)) {
            return WriteMode.REPLACE;
        }
        if (context.settings().get(FileSettings.S3_CREATE_NEW)) {
            return WriteMode.CREATE_NUMBERED;
        }
        if (head(file.address()).isPresent()) {
            throw exists(file);
        }
        return WriteMode.CREATE;
    }

    @Override
    public void publish(Entry file, WriteMode mode, OutputFileFormat encoding, Path content) {
        try (ObjectStore store = stores.open(url, access)) {
            if (mode == WriteMode.REPLACE) {
                store.put(file.address(), content);
            } else if (mode == WriteMode.CREATE_NUMBERED) {
                Iterator<String> keys = FileExtensions.numbered(file.address()).iterator();
                for (String key = keys.next();
                        store.head(key).isPresent() || !store.putIfAbsent(key, content);
                        key = keys.next()) {
                    context.job().requireNotCancelled();
                }
            } else if (!store.putIfAbsent(file.address(), content)) {
                throw exists(file);
            }
        }
    }

    private static PenstockException exists(Entry file) {
        return new PenstockException(
                ErrorCode.BAD_ARGUMENTS,
                "The object %s already exists. Set %s = 1 to replace it, or %s = 1 to write another"
                        .formatted(file, FileSettings.S3_TRUNCATE.name(), FileSettings.S3_CREATE_NEW.name()));
    }
}
