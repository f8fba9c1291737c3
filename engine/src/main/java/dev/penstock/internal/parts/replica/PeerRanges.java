package dev.penstock.internal.parts.replica;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.internal.meta.catalog.Snapshot;
import dev.penstock.internal.meta.catalog.StoreKey;
import dev.penstock.internal.meta.catalog.UnderReplicatedPart;
import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.internal.parts.cache.RangeSource;
import dev.penstock.internal.sql.syntax.TableName;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.Host;
import dev.penstock.spi.Peers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Reads the parts of tables that this node does not have, from the nodes that do. */
public final class PeerRanges implements RangeSource {
    private final Committer committer;
    private final LocalParts local;
    private final Peers peers;
    private final PeerHealth health;

    public PeerRanges(Committer committer, LocalParts local, Peers peers, PeerHealth health) {
        this.committer = committer;
        this.local = local;
        this.peers = peers;
        this.health = health;
    }

    /** A part without holders is one that this node is writing. A table that it has dropped keeps its files while queries read them. */
    @Override
    public boolean supplies(Part part) {
        return !part.holders().isEmpty()
                && committer.snapshots().latest().table(part.table()).isEmpty()
                && !local.cleaner().isTracked(part.file());
    }

    @Override
    public boolean isReachable(Part part) {
        Snapshot known = committer.known();
        Optional<UnderReplicatedPart> scarce = known.get(StoreKey.underReplicated(part.file()));
        return known.hosts(part.table()).stream()
                .filter(host -> scarce.isEmpty() || scarce.get().holders().contains(host.id()))
                .anyMatch(health::isHealthy);
    }

    @Override
    public void read(Part part, ByteRange range, Receiver receiver) {
        List<String> failures = new ArrayList<>();
        for (Host peer : local.sources(part, committer.known())) {
            try (InputStream input = peers.fetch(peer, part.file(), range)) {
                receiver.accept(input);
                health.answered(peer);
                return;
            } catch (NoSuchFileException e) {
                health.answered(peer);
                failures.add(peer.name() + " has no whole copy");
            } catch (IOException e) {
                health.failed(peer, e);
                failures.add(peer.name() + " does not answer (" + e.getMessage() + ")");
            }
        }
        // Peers delete a part some time after it has been replaced, which this node may not have heard of yet.
        local.catchUp();
        Snapshot latest = committer.snapshots().latest();
        if (!latest.exists(part.file())) {
            throw new PartReplacedException(part);
        }
        throw new ShardUnreachableException(
                part.table(),
                "Part %s of %s cannot be read: %s"
                        .formatted(part.name(), tableName(part, latest), String.join(", and ", failures)));
    }

    private static TableName tableName(Part part, Snapshot snapshot) {
        return snapshot.anyReplica(part.table()).orElseThrow().name();
    }
}
