package dev.penstock.internal.meta.catalog;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.base.access.AccessEntity;
import dev.penstock.internal.meta.store.StoreEntry;
import dev.penstock.internal.meta.store.StoreOperation;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.HashTreePMap;
import org.pcollections.PMap;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/**
 * Everything that the store held at one moment, as one node sees it. Immutable: a change gives a new snapshot that
 * shares the rest.
 */
public final class Snapshot {
    private record Versioned(Object value, long version) {}

    private final PSortedMap<String, Versioned> entries;
    private final PartIndex partIndex;
    private final UUID hostId;
    private final List<Table> foreignTables;

    /** Those that have been asked for, by node. Snapshots share the map for as long as no definition changes. */
    private final Map<UUID, Catalog> catalogs;

    /** The lists of parts that have been asked for, by their parent's path. A later snapshot inherits those that still hold. */
    private final AtomicReference<PMap<String, List<Part>>> ordered;

    private Snapshot(
            PSortedMap<String, Versioned> entries,
            PartIndex partIndex,
            UUID hostId,
            List<Table> foreignTables,
            Map<UUID, Catalog> catalogs,
            PMap<String, List<Part>> ordered) {
        this.ordered = new AtomicReference<>(ordered);
        this.foreignTables = foreignTables;
        this.entries = entries;
        this.partIndex = partIndex;
        this.hostId = hostId;
        this.catalogs = catalogs;
    }

    public static Snapshot empty(UUID host) {
        return new Snapshot(
                TreePMap.empty(), PartIndex.EMPTY, host, List.of(), new ConcurrentHashMap<>(), HashTreePMap.empty());
    }

    /** The same moment, as another node sees it. */
    public Snapshot as(UUID host) {
        return host.equals(hostId)
                ? this
                : new Snapshot(
                        entries,
                        partIndex,
                        host,
                        List.of(),
                        foreignTables.isEmpty() ? catalogs : new ConcurrentHashMap<>(),
                        ordered());
    }

    /** As if another node's table were in this node's catalog too. */
    public Snapshot withForeignTable(Table table) {
        return new Snapshot(entries, partIndex, hostId, List.of(table), new ConcurrentHashMap<>(), ordered());
    }

    public StoreHead head() {
        return get(StoreKey.HEAD).orElseThrow();
    }

    public UUID hostId() {
        return hostId;
    }

    public Host host() {
        return get(StoreKey.HOSTS.child(hostId)).orElseThrow();
    }

    /** By shard and replica. */
    public List<Host> hosts() {
        return below(StoreKey.HOSTS).values().stream()
                .sorted(Comparator.comparing((Host host) -> host.profile().shard())
                        .thenComparing(host -> host.profile().replica()))
                .toList();
    }

    /** The nodes that have a table. */
    public List<Host> hosts(UUID table) {
        Map<UUID, Table> replicas = replicas(table).byHost();
        return hosts().stream().filter(host -> replicas.containsKey(host.id())).toList();
    }

    private TableReplicas replicas(UUID table) {
        return get(StoreKey.TABLES.child(table)).orElse(TableReplicas.NONE);
    }

    /** Whether another node has the table too. */
    public boolean isShared(UUID table) {
        return replicas(table).byHost().size() > 1;
    }

    /** Empty unless this node has it. */
    public Optional<Table> table(UUID id) {
        return get(StoreKey.TABLES.child(id)).map(replicas -> replicas.byHost().get(hostId));
    }

    /** The table as one of the nodes that have it defines it. */
    public Optional<Table> anyReplica(UUID id) {
        return table(id).or(() -> replicas(id).byHost().values().stream().findFirst());
    }

    /** The tables of all nodes, with a replicated one once for each. */
    public Stream<Table> tablesEverywhere() {
        return below(StoreKey.TABLES).values().stream().flatMap(replicas -> replicas.byHost().values().stream());
    }

    /** One node's, even if they are detached. */
    public List<Table> tablesOf(Host host) {
        return as(host.id()).catalog().tablesEvenIfDetached();
    }

    public Collection<DdlTask> tasks() {
        return below(StoreKey.TASKS).values();
    }

    /** This node's, by name. */
    public Map<String, NamedCollection> collections() {
        return below(StoreKey.COLLECTIONS).values().stream()
                .filter(collection -> collection.host().equals(hostId))
                .collect(Collectors.toMap(NamedCollection::name, collection -> collection));
    }

    /** The lambdas of CREATE FUNCTION, by name. */
    public Map<String, String> functions() {
        Map<String, String> functions = new TreeMap<>();
        below(StoreKey.FUNCTIONS).forEach((key, lambda) -> functions.put(key.name(), lambda));
        return functions;
    }

    /** As if no session had temporary tables. */
    public Snapshot withoutTemporaryTables() {
        return withTemporaryTablesOf(Optional.empty());
    }

    /** As if only one session, if any, had temporary tables. */
    public Snapshot withTemporaryTablesOf(Optional<UUID> session) {
        Snapshot shown = this;
        for (Database database : catalog().databases()) {
            shown = database.isTemporary() && !session.equals(Optional.of(database.id()))
                    ? shown.without(StoreKey.of(database).path())
                    : shown;
        }
        return shown;
    }

    /** The same object for as long as no database, table, named collection or access entity changes. */
    public Catalog catalog() {
        return catalogs.computeIfAbsent(hostId, unused -> buildCatalog());
    }

    private Catalog buildCatalog() {
        Stream<Table> own = below(StoreKey.TABLES).values().stream()
                .flatMap(replicas -> Stream.ofNullable(replicas.byHost().get(hostId)));
        return new Catalog(
                below(StoreKey.DATABASES).values().stream()
                        .filter(database -> database.host().equals(hostId))
                        .toList(),
                Stream.concat(own, foreignTables.stream()).toList());
    }

    public <T> Optional<T> get(StoreKey<T> key) {
        return Optional.ofNullable(entries.get(key.path()))
                .map(entry -> key.type().cast(entry.value()));
    }

    public long version(StoreKey<?> key) {
        Versioned entry = entries.get(key.path());
        return entry == null ? StoreOperation.ABSENT : entry.version();
    }

    public <T> Map<StoreKey<T>, T> below(StoreKey<T> parent) {
        Map<StoreKey<T>, T> found = new LinkedHashMap<>();
        // '0' is the character after '/'.
        entries.subMap(parent.path() + "/", parent.path() + "0")
                .forEach((path, entry) -> found.put(
                        new StoreKey<>(path, parent.type()), parent.type().cast(entry.value())));
        return found;
    }

    /** Oldest first, so that a later row comes later. */
    public List<Part> parts(Table table) {
        return inOrder(StoreKey.parts(table.id()));
    }

    public List<Part> detachedParts(Table table) {
        return inOrder(StoreKey.detached(table.id()));
    }

    public List<Part> replayedParts(UUID table) {
        return inOrder(StoreKey.replayed(table));
    }

    /** All the parts whose files a table keeps, also those that a replay has written. */
    public Stream<Part> partsEvenIfDetached(Table table) {
        return partLists(table.id()).flatMap(parent -> below(parent).values().stream());
    }

    private static Stream<StoreKey<Part>> partLists(UUID table) {
        return Stream.of(StoreKey.parts(table), StoreKey.detached(table), StoreKey.replayed(table));
    }

    /** All the parts whose files this node keeps. */
    public Stream<Part> keptParts() {
        return catalog().tablesEvenIfDetached().stream().flatMap(this::partsEvenIfDetached);
    }

    public boolean keeps(PartId file) {
        return table(file.table()).isPresent() && exists(file);
    }

    /** Whether this node keeps the part, and on its own disk. */
    public boolean keepsOnLocalDisk(PartId file) {
        return table(file.table()).isPresent() && entries(file).anyMatch(Part::isOnLocalDisk);
    }

    /** Whether a table of any node has the part. */
    public boolean exists(PartId file) {
        return entries(file).findAny().isPresent();
    }

    private Stream<Part> entries(PartId file) {
        return partLists(file.table()).flatMap(parent -> get(parent.child(file.part())).stream());
    }

    private List<Part> inOrder(StoreKey<Part> parent) {
        List<Part> known = ordered().get(parent.path());
        if (known != null) {
            return known;
        }
        List<Part> parts = below(parent).values().stream()
                .sorted(Comparator.comparingLong(Part::firstBlock))
                .toList();
        if (!parts.isEmpty()) {
            ordered.updateAndGet(lists -> lists.plus(parent.path(), parts));
        }
        return parts;
    }

    private PMap<String, List<Part>> ordered() {
        return requireNonNull(ordered.get());
    }

    /** Each partition's parts, oldest first. */
    public Collection<List<Part>> partitions(Table table) {
        return partIndex.partitions(StoreKey.parts(table.id()).path()).values();
    }

    /** Oldest first. */
    public List<Part> partition(UUID table, String id) {
        return partIndex.partition(StoreKey.parts(table).path(), id);
    }

    /**
     * The parts, of any node's tables, that the other snapshot does not list, or lists as detached where this one does not
     * or the reverse. It looks only at the partitions that differ.
     */
    public List<Part> partsNotIn(Snapshot other) {
        return partIndex.notIn(other.partIndex);
    }

    /** The parts whose files this node keeps here, and perhaps not in the other snapshot. After DDL, that is all of them. */
    public Stream<Part> keptPartsPerhapsNotIn(@Nullable Snapshot other) {
        return other == null || !other.catalog().equals(catalog())
                ? keptParts()
                : partsNotIn(other).stream().filter(part -> keeps(part.file()));
    }

    /** The entry that this node's table would make. */
    public TableReplicas entryWith(Table table) {
        return replicas(table.id()).with(hostId, table);
    }

    public <T> Snapshot with(StoreKey<T> key, T value, long version) {
        return changed(key, entries.plus(key.path(), new Versioned(requireNonNull(value), version)));
    }

    public Snapshot with(StoreEntry entry) {
        StoreKey<?> key = StoreKey.at(entry.path());
        return changed(
                key, entries.plus(key.path(), new Versioned(EntryCodec.decode(entry, key.type()), entry.version())));
    }

    public Snapshot without(String path) {
        return changed(StoreKey.at(path), entries.minus(path));
    }

    private Snapshot changed(StoreKey<?> key, PSortedMap<String, Versioned> changed) {
        boolean defines = key.type() == TableReplicas.class
                || key.type() == Database.class
                || key.type() == NamedCollection.class
                || key.type() == AccessEntity.class;
        String parent = key.path().substring(0, Math.max(0, key.path().lastIndexOf('/')));
        PartIndex index = partIndex;
        Versioned before = entries.get(key.path());
        Versioned after = changed.get(key.path());
        if (before != null && before.value() instanceof Part removed) {
            index = index.without(parent, removed);
        }
        if (after != null && after.value() instanceof Part added) {
            index = index.with(parent, added);
        }
        return new Snapshot(
                changed,
                index,
                hostId,
                foreignTables,
                defines ? new ConcurrentHashMap<>() : catalogs,
                ordered().minus(parent));
    }
}
