package dev.penstock.internal.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.List;
import java.util.UUID;

/**
 * The path of an entry and what it holds. Entries are keyed by id, since a version starts again when an entry is
 * created again. Positions alone are keyed by name, and are never deleted.
 */
public record Key<T>(String path, Class<T> type) {
    public static final Key<Database> DATABASES = new Key<>("/databases", Database.class);
    public static final Key<Table> TABLES = new Key<>("/tables", Table.class);
    static final Key<Readers> READERS = new Key<>("/readers", Readers.class);
    static final Key<Part> PARTS = new Key<>("/parts", Part.class);
    static final Key<Part> DETACHED = new Key<>("/detached", Part.class);
    static final Key<Long> LAST_BLOCKS = new Key<>("/blocks", Long.class);
    static final Key<Long> TOKENS = new Key<>("/tokens", Long.class);
    static final Key<Position> POSITIONS = new Key<>("/positions", Position.class);

    static final List<Key<?>> ROOTS =
            List.of(DATABASES, TABLES, READERS, PARTS, DETACHED, LAST_BLOCKS, TOKENS, POSITIONS);

    /** The views that read a table. It is an entry so that a commit can check that the set has not changed. */
    public record Readers(List<UUID> views) {}

    public static Key<Database> of(Database database) {
        return DATABASES.child(database.id());
    }

    public static Key<Table> of(Table table) {
        return TABLES.child(table.id());
    }

    public static Key<Part> of(Part part) {
        return parts(part.table()).child(part.id());
    }

    public static Key<Readers> readers(UUID table) {
        return READERS.child(table);
    }

    public static Key<Part> parts(UUID table) {
        return PARTS.child(table);
    }

    /** Below this are the parts that a table keeps but does not read. */
    public static Key<Part> detached(UUID table) {
        return DETACHED.child(table);
    }

    /** The last block number that a table has given out. */
    public static Key<Long> lastBlock(UUID table) {
        return LAST_BLOCKS.child(table);
    }

    /** Below this are a table's deduplication tokens, each with the number of its block. */
    public static Key<Long> tokens(UUID table) {
        return TOKENS.child(table);
    }

    public static Key<Position> position(String cluster, String group, String topic, int partition) {
        return POSITIONS.child(cluster).child(group).child(topic).child(partition);
    }

    public Key<T> child(Object name) {
        return new Key<>(path + "/" + URLEncoder.encode(name.toString(), UTF_8).replace(".", "%2E"), type);
    }
}
