package dev.penstock.internal.format.input;

import com.google.common.io.ByteStreams;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import org.apache.commons.io.input.CloseShieldInputStream;

/** A file of which any piece can be read, one piece at a time. */
public interface RandomAccessSource {

    InputStream read(long offset, long length) throws IOException;

    /** Closing a piece leaves the channel open. */
    static RandomAccessSource of(FileChannel file) {
        return (offset, length) ->
                ByteStreams.limit(CloseShieldInputStream.wrap(Channels.newInputStream(file.position(offset))), length);
    }
}
