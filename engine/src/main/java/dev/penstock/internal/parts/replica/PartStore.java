package dev.penstock.internal.parts.replica;

import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.base.file.PinnedFiles;
import dev.penstock.internal.base.type.Field;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.parts.parquet.PartFooter;
import dev.penstock.internal.parts.parquet.ProjectionFile;
import dev.penstock.internal.parts.s3.S3Disks;
import dev.penstock.internal.sql.plan.Relation.RowRange;
import dev.penstock.internal.sql.plan.Relation.ScannedFile;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import dev.penstock.spi.iceberg.IcebergSnapshot;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Where the files of parts lie. Readers and writers of tables know a file only by its part. */
public interface PartStore {
    /** The local path at which to write a new part. */
    Path create(PartId id);

    /** Stores a new part from its bytes, which must have the given size and checksum. */
    void write(PartId id, FileChecksum contents, InputStream input) throws IOException;

    /** Gives a new part the file of a stored one, and checks that it is whole. Of a local file it takes no more space. */
    void copy(Part part, PartId id) throws IOException;

    /** The size and checksum of a new part that has been written. */
    FileChecksum measure(PartId id);

    /** Whether this node keeps the whole file on its disk. Any other part is read by range, through the filesystem cache. */
    boolean isLocal(Part part);

    /**
     * The part's file with at least these ranges, which are fetched first if need be. Waiting for it can fail as this does.
     *
     * @throws PartReplacedException if the part is no longer the table's, and no copy is left
     */
    PinnedFile open(Part part, List<ByteRange> ranges);

    default PinnedFile open(Part part) {
        return open(part, List.of(ByteRange.whole(part.sizeBytes())));
    }

    /** For bytes that are read once, and are not worth caching. Reading can fail as {@link #open} does. */
    InputStream stream(Part part, ByteRange range) throws IOException;

    /** The part's file for a plan. Of a remote part, each run of the plan fetches what it reads. */
    ScannedFile scan(Part part, PartFooter footer, Optional<List<RowRange>> rows);

    /** Starts to fetch those footers that {@link #footer} would otherwise fetch one by one. */
    void prefetchFooters(List<Part> parts, PinnedFiles pins);

    /**
     * The part's row groups and what is known of them, mostly without a read. It fails as {@link #open} does.
     *
     * @param fields all those of the part's file
     */
    PartFooter footer(Part part, List<Field> fields);

    /** What an Iceberg manifest says of the part's columns. It fails as {@link #open} does. */
    List<IcebergSnapshot.ColumnMetrics> metrics(Part part);

    /** A projection that the part's footer lists, mostly without a read. It fails as {@link #open} does. */
    ProjectionFile projection(Part part, ProjectionFile.Location location, List<Field> fields);

    S3Disks disks();

    /** Where the part lies once it is here, for people to look at. */
    Path location(PartId id);

    /** False if the last attempt to get the part failed, or if the nodes that have it do not answer. */
    boolean isAvailable(Part part);

    /** Whether every replica has answered that it has no whole copy. */
    boolean isLost(PartId id);

    /** For a file that no commit has taken over. */
    void delete(PartId id);

    /** Removes what is left of a table that has no parts. */
    void deleteTable(UUID table);

    /** Forgets all that has been fetched of remote parts, except what is being read. */
    void dropCache();
}
