package dev.penstock.internal.meta.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import dev.penstock.spi.s3.StoragePolicy;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One Parquet file: sorted rows of one partition. It never changes; a merge makes a new part.
 *
 * @param schemaVersion says which of the table's {@link SchemaHistory} the file has
 * @param firstBlock the start of the range of commits whose rows it holds; the ranges of a partition never overlap
 * @param level how many merges deep it is; an insert that applies the engine's rule counts as one
 * @param bounds for pruning; a column that has none here may hold anything
 * @param holders the nodes that had synced the file when it was committed
 * @param object null if the file lies in the data directories of the table's replicas
 */
public record Part(
        UUID id,
        UUID table,
        int schemaVersion,
        Partition partition,
        long firstBlock,
        long lastBlock,
        int level,
        long rowCount,
        FileChecksum contents,
        long createdMillis,
        List<Bounds> bounds,
        List<UUID> holders,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StoredObject object) {
    /**
     * The file of a part in object storage.
     *
     * @param key the whole key in the disk's bucket
     */
    public record StoredObject(String disk, String key) {}

    /** The least and the greatest value of a column, as a number or as the hexadecimal digits of a string. */
    public record Bounds(String column, String type, String least, String greatest) {
        /** All the parts of a table share these names, so pruning compares them without a visit to each copy. */
        public Bounds {
            column = column.intern();
            type = type.intern();
        }
    }

    /** The value of the partition key: as an id for names, and as people read it. */
    public record Partition(String id, String text) {}

    /** The same file, as if it had been inserted as the given block. */
    public Part asBlock(long block) {
        return with(block, block, 0, holders, object);
    }

    /** The same file as the given block, and as collapsed as it is now. */
    public Part renumbered(long block) {
        return with(block, block, level, holders, object);
    }

    public Part withHolders(List<UUID> hosts) {
        return with(firstBlock, lastBlock, level, hosts, null);
    }

    /** An object is durable by itself, so no node holds it. */
    public Part withObject(StoredObject stored) {
        return with(firstBlock, lastBlock, level, List.of(), stored);
    }

    /** Whether its file lies in the data directories of its table's replicas. */
    public boolean isOnLocalDisk() {
        return object == null;
    }

    public String diskName() {
        return object == null ? StoragePolicy.DEFAULT_NAME : object.disk();
    }

    private Part with(long first, long last, int depth, List<UUID> hosts, @Nullable StoredObject stored) {
        return new Part(
                id,
                table,
                schemaVersion,
                partition,
                first,
                last,
                depth,
                rowCount,
                contents,
                createdMillis,
                bounds,
                hosts,
                stored);
    }

    public PartId file() {
        return new PartId(table, id);
    }

    public long sizeBytes() {
        return contents.sizeBytes();
    }

    /** As ClickHouse names parts. */
    public String name() {
        return name(partition, firstBlock, lastBlock, level);
    }

    public static String name(Partition partition, long firstBlock, long lastBlock, int level) {
        return partition.id() + "_" + firstBlock + "_" + lastBlock + "_" + level;
    }
}
