package dev.penstock.internal.table.iceberg;

import static dev.penstock.spi.ErrorCode.SUPPORT_IS_DISABLED;

import dev.penstock.PenstockException;
import dev.penstock.internal.base.file.PinnedFile;
import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.parts.disk.PartFiles;
import dev.penstock.internal.parts.parquet.FooterMetrics;
import dev.penstock.internal.parts.replica.PartStore;
import dev.penstock.internal.parts.s3.S3Disks;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.Host;
import dev.penstock.spi.iceberg.IcebergSnapshot.PartFile;
import dev.penstock.spi.s3.S3Url;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Where readers outside Penstock find the file of a part. */
public record PartLocations(PartStore parts, S3Disks disks) {
    /** A part on this node's disk is fetched first, if the node lacks it. */
    PartFile describe(Part part, TableName table, Snapshot snapshot) {
        Optional<S3Url> object = disks.url(part);
        if (object.isPresent()) {
            return new PartFile(location(object.get()), part.rowCount(), part.sizeBytes(), () -> parts.metrics(part));
        }
        Path path = snapshot.table(part.table()).isPresent() ? ownFile(part) : otherShardsFile(part, table, snapshot);
        return new PartFile(location(path), part.rowCount(), part.sizeBytes(), () -> FooterMetrics.read(path));
    }

    /** Readers take a location literally, so nothing in it is escaped. */
    static String location(Path path) {
        return "file://" + path;
    }

    static String location(S3Url url) {
        return "s3://" + url.bucket() + "/" + url.key();
    }

    private Path ownFile(Part part) {
        try (PinnedFile file = parts.open(part)) {
            return file.path();
        }
    }

    /** A reader of local files runs where this node does, so it finds what this node finds. Names are unique, so the file is the part's. */
    private static Path otherShardsFile(Part part, TableName table, Snapshot snapshot) {
        List<Host> hosts = snapshot.hosts(part.table());
        return hosts.stream()
                .flatMap(host -> Stream.ofNullable(host.partsDirectory()))
                .map(directory -> PartFiles.path(Path.of(directory), part.file()))
                .filter(Files::isReadable)
                .findFirst()
                .orElseThrow(() -> new PenstockException(
                        SUPPORT_IS_DISABLED,
                        ("Part %s of %s is on the local disk of %s, which a reader on this machine cannot open."
                                        + " To read the shards of several machines as one Iceberg table, put the table on S3")
                                .formatted(part.name(), table, hosts.get(0).name())));
    }
}
