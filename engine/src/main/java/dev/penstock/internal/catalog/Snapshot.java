package dev.penstock.internal.catalog;

import static java.util.Objects.requireNonNull;

import dev.penstock.internal.store.Entry;
import dev.penstock.internal.store.MetaStore;
import dev.penstock.internal.store.Operation;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/** Everything that the store held at one moment. Immutable: a change gives a new snapshot that shares the rest. */
public final class Snapshot {
    private record Versioned(Object value, long version) {}

    private final PSortedMap<String, Versioned> entries;
    private final AtomicReference<@Nullable Catalog> catalog;

    private Snapshot(PSortedMap<String, Versioned> entries, AtomicReference<@Nullable Catalog> catalog) {
        this.entries = entries;
        this.catalog = catalog;
    }

    public static Snapshot load(MetaStore store) {
        PSortedMap<String, Versioned> entries = TreePMap.empty();
        for (Key<?> root : Key.ROOTS) {
            for (Entry entry : store.list(root.path())) {
                entries = entries.plus(entry.path(), new Versioned(Codec.decode(entry, root.type()), entry.version()));
            }
        }
        return new Snapshot(entries, new AtomicReference<>());
    }

    /** The same object for as long as no database or table changes. */
    public Catalog catalog() {
        return requireNonNull(catalog.updateAndGet(known -> known == null
                ? new Catalog(below(Key.DATABASES).values(), below(Key.TABLES).values())
                : known));
    }

    public <T> Optional<T> get(Key<T> key) {
        return Optional.ofNullable(entries.get(key.path()))
                .map(entry -> key.type().cast(entry.value()));
    }

    public long version(Key<?> key) {
        Versioned entry = entries.get(key.path());
        return entry == null ? Operation.ABSENT : entry.version();
    }

    public <T> Map<Key<T>, T> below(Key<T> parent) {
        Map<Key<T>, T> found = new LinkedHashMap<>();
        // '0' is the character after '/'.
        entries.subMap(parent.path() + "/", parent.path() + "0")
                .forEach((path, entry) ->
                        found.put(new Key<>(path, parent.type()), parent.type().cast(entry.value())));
        return found;
    }

    /** Oldest first, so that a later row comes later. */
    public List<Part> parts(Table table) {
        return inOrder(Key.parts(table.id()));
    }

    public List<Part> detachedParts(Table table) {
        return inOrder(Key.detached(table.id()));
    }

    /** All the parts whose files a table keeps. */
    public Stream<Part> partsEvenIfDetached(Table table) {
        return Stream.concat(parts(table).stream(), detachedParts(table).stream());
    }

    private List<Part> inOrder(Key<Part> parent) {
        return below(parent).values().stream()
                .sorted(Comparator.comparingLong(Part::firstBlock))
                .toList();
    }

    /** Each partition's parts, oldest first. */
    public Collection<List<Part>> partitions(Table table) {
        return parts(table).stream()
                .collect(Collectors.groupingBy(part -> part.partition().id(), TreeMap::new, Collectors.toList()))
                .values();
    }

    public <T> Snapshot with(Key<T> key, T value) {
        return changed(key, entries.plus(key.path(), new Versioned(requireNonNull(value), version(key) + 1)));
    }

    public Snapshot without(Key<?> key) {
        return changed(key, entries.minus(key.path()));
    }

    private Snapshot changed(Key<?> key, PSortedMap<String, Versioned> changed) {
        boolean defines = key.type() == Table.class || key.type() == Database.class;
        return new Snapshot(changed, defines ? new AtomicReference<>() : catalog);
    }
}
