package dev.penstock.internal.meta.catalog;

import static dev.penstock.spi.ErrorCode.UNKNOWN_FORMAT_VERSION;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.base.access.EntityKind;
import dev.penstock.internal.meta.catalog.position.PartitionPosition;
import dev.penstock.internal.meta.catalog.position.SkippedOffsets;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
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
public record StoreKey<T>(String path, Class<T> type) {
    public static final StoreKey<StoreHead> HEAD = new StoreKey<>("/head", StoreHead.class);
    public static final StoreKey<Host> HOSTS = new StoreKey<>("/hosts", Host.class);
    public static final StoreKey<Database> DATABASES = new StoreKey<>("/databases", Database.class);
    public static final StoreKey<NamedCollection> COLLECTIONS = new StoreKey<>("/collections", NamedCollection.class);
    /** The lambdas of CREATE FUNCTION, by name. All nodes share them, and no commit checks their versions. */
    public static final StoreKey<String> FUNCTIONS = new StoreKey<>("/functions", String.class);

    /** Below this are the users, roles, row policies and settings profiles that all nodes share, by kind and id. */
    private static final StoreKey<AccessEntity> ACCESS = new StoreKey<>("/access", AccessEntity.class);

    /** Random keys that all nodes share, by their purpose. */
    public static final StoreKey<String> SECRETS = new StoreKey<>("/secrets", String.class);

    private static final StoreKey<Long> REVISIONS = new StoreKey<>("/revisions", Long.class);

    /** Its version moves whenever an access entity changes, so a commit can check that none has. */
    public static final StoreKey<Long> ACCESS_REVISION = REVISIONS.child("access");

    /** By the id of a refreshable view. */
    public static final StoreKey<RefreshState> REFRESHES = new StoreKey<>("/refreshes", RefreshState.class);

    public static final StoreKey<Replay> REPLAYS = new StoreKey<>("/replays", Replay.class);
    public static final StoreKey<Outbox> OUTBOXES = new StoreKey<>("/outboxes", Outbox.class);

    public static final StoreKey<TableReplicas> TABLES = new StoreKey<>("/tables", TableReplicas.class);
    public static final StoreKey<SnapshotPin> PINS = new StoreKey<>("/pins", SnapshotPin.class);
    public static final StoreKey<TableLease> LEASES = new StoreKey<>("/holds", TableLease.class);
    public static final StoreKey<DdlTask> TASKS = new StoreKey<>("/tasks", DdlTask.class);
    /** Only release 0.1.0 wrote these. Below them are the ids of tables whose DROP or RESTORE it had not finished. */
    public static final StoreKey<UUID> DROPPED = new StoreKey<>("/dropped", UUID.class);

    public static final StoreKey<UUID> STAGED = new StoreKey<>("/staged", UUID.class);

    public static final StoreKey<UnderReplicatedPart> UNDER_REPLICATED =
            new StoreKey<>("/underreplicated", UnderReplicatedPart.class);

    /** By the id of the part. */
    public static final StoreKey<ObsoleteObject> OBSOLETE_OBJECTS = new StoreKey<>("/obsolete", ObsoleteObject.class);

    public static final StoreKey<UploadSession> UPLOAD_SESSIONS = new StoreKey<>("/uploads", UploadSession.class);

    /** By the id of a table that has, or may have, objects on a disk of its own. */
    public static final StoreKey<DiskParameters> TABLE_DISKS = new StoreKey<>("/tabledisks", DiskParameters.class);

    /** By the id of a node. None of its queries reads a snapshot from before this commit, now or later. */
    public static final StoreKey<Long> OLDEST_READS = new StoreKey<>("/oldestreads", Long.class);

    private static final StoreKey<RecentProcesses> PROCESSES = new StoreKey<>("/processes", RecentProcesses.class);

    /** Those that have put a probe into a bucket. Any other probe there is that of a copy of this store. */
    public static final StoreKey<RecentProcesses> PROBING_PROCESSES = PROCESSES.child("probing");

    /** Those that need no probe, since a peer that is certainly no copy has seen them in its own store. */
    public static final StoreKey<RecentProcesses> CONFIRMED_PROCESSES = PROCESSES.child("confirmed");

    private static final StoreKey<Readers> READERS = new StoreKey<>("/readers", Readers.class);
    private static final StoreKey<Boolean> STARTED = new StoreKey<>("/started", Boolean.class);
    private static final StoreKey<Part> PARTS = new StoreKey<>("/parts", Part.class);
    private static final StoreKey<Part> DETACHED = new StoreKey<>("/detached", Part.class);
    private static final StoreKey<Part> REPLAYED = new StoreKey<>("/replayed", Part.class);
    private static final StoreKey<PartitionLineage> LINEAGE = new StoreKey<>("/lineage", PartitionLineage.class);
    private static final StoreKey<PartitionLineage> REPLAYED_LINEAGE =
            new StoreKey<>("/replayedlineage", PartitionLineage.class);
    private static final StoreKey<TableLineage> TABLE_LINEAGE = new StoreKey<>("/tablelineage", TableLineage.class);
    private static final StoreKey<SkippedOffsets> SKIPPED = new StoreKey<>("/skipped", SkippedOffsets.class);
    private static final StoreKey<Long> LAST_BLOCKS = new StoreKey<>("/blocks", Long.class);
    private static final StoreKey<DeduplicationTokens> TOKENS = new StoreKey<>("/tokens", DeduplicationTokens.class);
    public static final StoreKey<PartitionPosition> POSITIONS = new StoreKey<>("/positions", PartitionPosition.class);
    private static final StoreKey<String> ROWS = new StoreKey<>("/rows", String.class);

    /** All that a snapshot holds lies below these, but for its head. */
    public static final List<StoreKey<?>> ROOTS = List.of(
            HOSTS,
            DATABASES,
            COLLECTIONS,
            FUNCTIONS,
            ACCESS,
            SECRETS,
            REVISIONS,
            REFRESHES,
            TABLES,
            PINS,
            LEASES,
            TASKS,
            DROPPED,
            STAGED,
            READERS,
            STARTED,
            PARTS,
            DETACHED,
            OUTBOXES,
            REPLAYS,
            REPLAYED,
            LINEAGE,
            REPLAYED_LINEAGE,
            TABLE_LINEAGE,
            SKIPPED,
            UNDER_REPLICATED,
            OBSOLETE_OBJECTS,
            UPLOAD_SESSIONS,
            TABLE_DISKS,
            OLDEST_READS,
            PROCESSES,
            LAST_BLOCKS,
            TOKENS,
            POSITIONS,
            ROWS);

    private static final Map<String, Class<?>> TYPES_BY_ROOT =
            Stream.concat(Stream.of(HEAD), ROOTS.stream()).collect(Collectors.toMap(StoreKey::path, StoreKey::type));

    /** The views that read a table. It is an entry so that a commit can check that the set has not changed. */
    public record Readers(List<UUID> views) {}

    static StoreKey<?> at(String path) {
        int end = path.indexOf('/', 1);
        Class<?> type = TYPES_BY_ROOT.get(end < 0 ? path : path.substring(0, end));
        if (type == null) {
            throw new PenstockException(
                    UNKNOWN_FORMAT_VERSION, "A newer Penstock has written " + path + ". Upgrade this node");
        }
        return new StoreKey<>(path, type);
    }

    public static StoreKey<Host> of(Host host) {
        return HOSTS.child(host.id());
    }

    public static StoreKey<Database> of(Database database) {
        return DATABASES.child(database.id());
    }

    public static StoreKey<NamedCollection> of(NamedCollection collection) {
        return COLLECTIONS.child(collection.id());
    }

    public static StoreKey<TableReplicas> of(Table table) {
        return TABLES.child(table.id());
    }

    public static StoreKey<Part> of(Part part) {
        return parts(part.table()).child(part.id());
    }

    public static StoreKey<DdlTask> of(DdlTask task) {
        return TASKS.child(task.id());
    }

    public static StoreKey<AccessEntity> of(AccessEntity entity) {
        return entities(entity.kind()).child(entity.id());
    }

    public static StoreKey<AccessEntity> entities(EntityKind kind) {
        return ACCESS.child(kind.name().toLowerCase(Locale.ROOT));
    }

    public static StoreKey<Readers> readers(UUID table, UUID host) {
        return READERS.child(table).child(host);
    }

    /** Present for a Kafka table that has committed messages, or was told to read, since it last had no view. Also for a view that a replay has filled. */
    public static StoreKey<Boolean> started(UUID table) {
        return STARTED.child(table);
    }

    public static StoreKey<Part> parts(UUID table) {
        return PARTS.child(table);
    }

    /** Below this are the parts that a table keeps but does not read. */
    public static StoreKey<Part> detached(UUID table) {
        return DETACHED.child(table);
    }

    /** Below this are the parts that a replay has written for a table. No query sees them before the replay ends. */
    public static StoreKey<Part> replayed(UUID table) {
        return REPLAYED.child(table);
    }

    /** Below this is the lineage of each partition that has parts, by the partition's id. */
    public static StoreKey<PartitionLineage> lineage(UUID table) {
        return LINEAGE.child(table);
    }

    /** The same for the parts that a replay has written. */
    public static StoreKey<PartitionLineage> replayedLineage(UUID table) {
        return REPLAYED_LINEAGE.child(table);
    }

    public static StoreKey<TableLineage> tableLineage(UUID table) {
        return TABLE_LINEAGE.child(table);
    }

    public static StoreKey<SkippedOffsets> skipped(StoreKey<PartitionPosition> position) {
        return SKIPPED.child(position.path());
    }

    public static StoreKey<UnderReplicatedPart> underReplicated(PartId file) {
        return UNDER_REPLICATED.child(file.table()).child(file.part());
    }

    /** The last block number that a table has given out. */
    public static StoreKey<Long> lastBlock(UUID table) {
        return LAST_BLOCKS.child(table);
    }

    /** Below this are a table's deduplication tokens, oldest first. */
    public static StoreKey<DeduplicationTokens> tokens(UUID table) {
        return TOKENS.child(table);
    }

    /** Below this are a consumer group's positions, by topic and partition. */
    public static StoreKey<PartitionPosition> groupPositions(String cluster, String group) {
        return POSITIONS.child("groups").child(cluster).child(group);
    }

    /** Below this are the positions of the Kafka tables that have a {@code kafka_keeper_path}. */
    public static StoreKey<PartitionPosition> keeperPositions(String path) {
        return POSITIONS.child("paths").child(path);
    }

    /** Below this are the rows of a KeeperMap, by key. */
    public static StoreKey<String> rows(String path) {
        return ROWS.child(path);
    }

    /** The names that lead here from the root. */
    public List<String> names() {
        return Arrays.stream(path.substring(1).split("/", -1))
                .map(name -> URLDecoder.decode(name, UTF_8))
                .toList();
    }

    /** The last of its names. */
    public String name() {
        return URLDecoder.decode(path.substring(path.lastIndexOf('/') + 1), UTF_8);
    }

    public StoreKey<T> child(UUID id) {
        return new StoreKey<>(path + "/" + id, type);
    }

    public StoreKey<T> child(Object name) {
        return new StoreKey<>(
                path + "/" + URLEncoder.encode(name.toString(), UTF_8).replace(".", "%2E"), type);
    }
}
