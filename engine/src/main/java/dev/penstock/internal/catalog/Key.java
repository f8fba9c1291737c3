package dev.penstock.internal.catalog;

import static dev.penstock.internal.error.ErrorCode.UNKNOWN_FORMAT_VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.internal.disk.PartId;
import dev.penstock.internal.error.PenstockException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The path of an entry in the store, and the type of its value. The constants here are the store's whole layout.
 *
 * <p>Paths hold ids rather than names, because an entry that is created again starts at version 0 again, and would pass
 * a stale version check. Kafka positions are keyed by name, and so are never deleted.
 */
public record Key<T>(String path, Class<T> type) {
    public static final Key<Head> HEAD = new Key<>("/head", Head.class);
    public static final Key<Host> HOSTS = new Key<>("/hosts", Host.class);
    public static final Key<Database> DATABASES = new Key<>("/databases", Database.class);
    public static final Key<NamedCollection> COLLECTIONS = new Key<>("/collections", NamedCollection.class);
    public static final Key<Replicas> TABLES = new Key<>("/tables", Replicas.class);
    public static final Key<Hold> HOLDS = new Key<>("/holds", Hold.class);
    public static final Key<Task> TASKS = new Key<>("/tasks", Task.class);
    /** Only release 0.1.0 wrote these. Below them are the ids of tables whose DROP or RESTORE it had not finished. */
    public static final Key<UUID> DROPPED = new Key<>("/dropped", UUID.class);

    public static final Key<UUID> STAGED = new Key<>("/staged", UUID.class);

    public static final Key<UnderReplicatedPart> UNDER_REPLICATED =
            new Key<>("/underreplicated", UnderReplicatedPart.class);

    private static final Key<Readers> READERS = new Key<>("/readers", Readers.class);
    private static final Key<Boolean> STARTED = new Key<>("/started", Boolean.class);
    private static final Key<Part> PARTS = new Key<>("/parts", Part.class);
    private static final Key<Part> DETACHED = new Key<>("/detached", Part.class);
    private static final Key<Long> LAST_BLOCKS = new Key<>("/blocks", Long.class);
    private static final Key<TokenPage> TOKENS = new Key<>("/tokens", TokenPage.class);
    public static final Key<Position> POSITIONS = new Key<>("/positions", Position.class);
    private static final Key<String> ROWS = new Key<>("/rows", String.class);

    /** All that a snapshot holds lies below these, but for its head. */
    public static final List<Key<?>> ROOTS = List.of(
            HOSTS,
            DATABASES,
            COLLECTIONS,
            TABLES,
            HOLDS,
            TASKS,
            DROPPED,
            STAGED,
            READERS,
            STARTED,
            PARTS,
            DETACHED,
            UNDER_REPLICATED,
            LAST_BLOCKS,
            TOKENS,
            POSITIONS,
            ROWS);

    private static final Map<String, Class<?>> TYPES_BY_ROOT =
            Stream.concat(Stream.of(HEAD), ROOTS.stream()).collect(Collectors.toMap(Key::path, Key::type));

    /** The views that read a table. It is an entry so that a commit can check that the set has not changed. */
    public record Readers(List<UUID> views) {}

    static Key<?> at(String path) {
        int end = path.indexOf('/', 1);
        Class<?> type = TYPES_BY_ROOT.get(end < 0 ? path : path.substring(0, end));
        if (type == null) {
            throw new PenstockException(
                    UNKNOWN_FORMAT_VERSION, "A newer Penstock has written " + path + ". Upgrade this node");
        }
        return new Key<>(path, type);
    }

    public static Key<Host> of(Host host) {
        return HOSTS.child(host.id());
    }

    public static Key<Database> of(Database database) {
        return DATABASES.child(database.id());
    }

    public static Key<NamedCollection> of(NamedCollection collection) {
        return COLLECTIONS.child(collection.id());
    }

    public static Key<Replicas> of(Table table) {
        return TABLES.child(table.id());
    }

    public static Key<Part> of(Part part) {
        return parts(part.table()).child(part.id());
    }

    public static Key<Task> of(Task task) {
        return TASKS.child(task.id());
    }

    public static Key<Readers> readers(UUID table, UUID host) {
        return READERS.child(table).child(host);
    }

    /** Present for a Kafka table that has committed messages, or was told to read, since it last had no view. */
    public static Key<Boolean> started(UUID table) {
        return STARTED.child(table);
    }

    public static Key<Part> parts(UUID table) {
        return PARTS.child(table);
    }

    /** Below this are the parts that a table keeps but does not read. */
    public static Key<Part> detached(UUID table) {
        return DETACHED.child(table);
    }

    public static Key<UnderReplicatedPart> underReplicated(PartId file) {
        return UNDER_REPLICATED.child(file.table()).child(file.part());
    }

    /** The last block number that a table has given out. */
    public static Key<Long> lastBlock(UUID table) {
        return LAST_BLOCKS.child(table);
    }

    /** Below this are a table's deduplication tokens, oldest first. */
    public static Key<TokenPage> tokens(UUID table) {
        return TOKENS.child(table);
    }

    /** Below this are a consumer group's positions, by topic and partition. */
    public static Key<Position> groupPositions(String cluster, String group) {
        return POSITIONS.child("groups").child(cluster).child(group);
    }

    /** Below this are the positions of the Kafka tables that have a {@code kafka_keeper_path}. */
    public static Key<Position> keeperPositions(String path) {
        return POSITIONS.child("paths").child(path);
    }

    /** Below this are the rows of a KeeperMap, by key. */
    public static Key<String> rows(String path) {
        return ROWS.child(path);
    }

    /** The names that lead here from the root. */
    public List<String> names() {
        return Arrays.stream(path.substring(1).split("/", -1))
                .map(name -> URLDecoder.decode(name, UTF_8))
                .toList();
    }

    public Key<T> child(UUID id) {
        return new Key<>(path + "/" + id, type);
    }

    public Key<T> child(Object name) {
        return new Key<>(path + "/" + URLEncoder.encode(name.toString(), UTF_8).replace(".", "%2E"), type);
    }
}
