package dev.penstock.spi;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** The client of other nodes' {@code PeerService}. Every call gives up soon after it has stopped making progress. */
public interface Peers {
    /** Those of a lone node. */
    Peers NONE = new Peers() {
        @Override
        public long send(Host peer, PartId id, FileChecksum contents, Path file) throws IOException {
            throw new IOException("This node is in no cluster");
        }

        @Override
        public InputStream fetch(Host peer, PartId id) throws IOException {
            throw new IOException("This node is in no cluster");
        }

        @Override
        public InputStream fetch(Host peer, PartId id, ByteRange range) throws IOException {
            throw new IOException("This node is in no cluster");
        }

        @Override
        public void settle(Host peer) throws IOException {
            throw new IOException("This node is in no cluster");
        }
    };

    /** Returns the peer's receipt, once it has synced the file. */
    long send(Host peer, PartId id, FileChecksum contents, Path file) throws IOException;

    /** Throws {@link NoSuchFileException} if the peer does not have it. */
    InputStream fetch(Host peer, PartId id) throws IOException;

    /** The same, for some of its bytes. */
    InputStream fetch(Host peer, PartId id, ByteRange range) throws IOException;

    /** Returns once the peer's readers see all that is committed now. */
    void settle(Host peer) throws IOException;
}
