package dev.penstock.internal.parts.cache;

import dev.penstock.internal.meta.catalog.Part;
import dev.penstock.spi.ByteRange;
import java.io.IOException;
import java.io.InputStream;

/** A place other than this node's disk from which the bytes of some parts come. Many threads use it at once. */
public interface RangeSource {
    /** Takes the bytes of one range. */
    interface Receiver {
        /**
         * It may be called again after a failure, with the range from its start.
         *
         * @throws IOException only if the input fails or ends early
         */
        void accept(InputStream input) throws IOException;
    }

    /** Whether the part is read from here. It is asked for each part of each query, so it must not use the network. */
    boolean supplies(Part part);

    /** False if a read would probably fail now. It must not use the network either. */
    default boolean isReachable(Part part) {
        return true;
    }

    /** Returns once the receiver has taken the range, and otherwise throws a {@code PenstockException} that names the cause. */
    void read(Part part, ByteRange range, Receiver receiver);
}
