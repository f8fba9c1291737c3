package dev.penstock.internal.parts.replica;

import dev.penstock.internal.meta.commit.Committer;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.PartId;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.UUID;

/** Serves the requests of other nodes: to store a copy of a part, to send one or a range of one, and to catch up with the store. */
public final class PeerService {
    private final Committer committer;
    private final LocalParts parts;
    private final UnderReplication underReplication;

    public PeerService(Committer committer, LocalParts parts, UnderReplication underReplication) {
        this.underReplication = underReplication;
        this.committer = committer;
        this.parts = parts;
    }

    /** A request names the node that it is meant for, since another may have taken over an address. */
    public UUID host() {
        return committer.snapshots().latest().hostId();
    }

    /** Returns a receipt, for the commit that counts on this copy. */
    public long receive(PartId id, FileChecksum contents, InputStream input) throws IOException {
        long receipt = parts.cleaner().issueReceipt(id);
        parts.files().receive(id, contents, input);
        return receipt;
    }

    /** The receiver checks the contents. */
    public InputStream open(PartId id) throws IOException {
        underReplication.noteFetchByPeer(id);
        return Files.newInputStream(parts.location(id));
    }

    /** The receiver cannot check a range, so a copy that is known to be damaged counts as missing. */
    public InputStream open(PartId id, ByteRange range) throws IOException {
        if (parts.hasProblem(id) || Files.size(parts.location(id)) < range.end()) {
            throw new NoSuchFileException(id.part() + " is damaged here");
        }
        return parts.files().read(id, range);
    }

    public void settle() {
        committer.syncWithStore();
    }
}
